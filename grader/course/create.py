"""Make a course: a new one, or next year's from this year's."""

import ast
import json
import re
import secrets
import textwrap
from collections.abc import Collection, Sequence
from pathlib import Path
from string import Template
from typing import Any

from grader import ASSIGNMENT
from grader.errors import GraderError
from grader.handout import files

from . import gradebook, source
from .folder import CONFIG, FORMAT, IDENTITY, Course
from .release import release
from .rubric import Rubric
from .schemes import ITEMS

TEMPLATE = Path(__file__).with_name(f"{CONFIG}.txt")
# What belongs to one year. The last would have two courses share a gradebook.
YEARLY = "due_date", "extensions", "db_url"


def create(root: Path, notebooks: Collection[str] = (), simulated: bool = False) -> Course:
    edition = files.Edition.from_masters(notebooks)
    points = {slot.name: slot.points for slot in edition.assignment.slots if slot.points}
    listed = textwrap.wrap(", ".join(f"{name}={value:g}" for name, value in points.items()), 96)
    template = Template(TEMPLATE.read_text(encoding="utf-8"))
    config = template.substitute(points="\n# ".join(listed), example=next(iter(points)))
    # The release adds the stubs. The solved modules stay out of the course altogether.
    source = files.under(f"source/{ASSIGNMENT}", files.as_files(edition.source))
    return _start(root, source | {CONFIG: config.encode()}, simulated)


def create_from(root: Path, last: Course) -> Course:
    """Each part is named here, so that nothing of the students' comes along."""
    Rubric.of(last)  # so that a fault is reported in the folder where it can be corrected
    kept = {path.name: path.read_bytes() for path in last.root.glob("*.py")}  # such as plug-ins
    for folder in ("source", "tasks"):
        kept |= files.under(folder, files.read(last.root / folder, skip=files.DATA_SET))
    header_and_footer = (last.config.IncludeHeaderFooter.get(one) for one in ("header", "footer"))
    for name in (f"source/{ASSIGNMENT}/{source.WRITTEN}", "autotests.yml", *header_and_footer):
        if name and (path := (last.root / name).resolve()).is_relative_to(last.root):
            kept |= {name: path.read_bytes()} if path.is_file() else {}
    kept[CONFIG] = _for_another_year(kept[CONFIG].decode()).encode()
    with gradebook.opened(last) as book:  # markers may have changed the rubric items there
        items = book.db.execute(ITEMS.select()).mappings().all()
    return _start(root, kept, last.simulated, items)


def _for_another_year(config: str) -> str:
    """Take out each statement that sets or adds to a yearly value, and its comment."""
    lines: list[str | None] = [*config.split("\n")]
    yearly = "|".join(YEARLY)
    for node in ast.walk(ast.parse(config)):
        if isinstance(node, ast.Assign | ast.AugAssign | ast.Expr) and any(
            isinstance(part, ast.Attribute) and part.attr in YEARLY for part in ast.walk(node)
        ):
            span = range(node.lineno - 1, node.end_lineno or node.lineno)
            lines[span.start : span.stop] = [None] * len(span)
            if node.col_offset:  # it may be all that a block holds
                lines[span.start] = " " * node.col_offset + "pass"
    # One that was commented out may name students too, unless it is our own example.
    examples = TEMPLATE.read_text(encoding="utf-8").splitlines()
    return "\n".join(
        line
        for line in lines
        if line is not None
        and (line.strip() in examples or not re.match(rf"\s*#.*\.({yearly})\b", line))
    )


def _start(
    root: Path, contents: dict[str, bytes], simulated: bool, items: Sequence[Any] = ()
) -> Course:
    if re.search(r"\[.+\]", str(root.resolve())):
        raise GraderError(
            f"nbgrader reads the square brackets in {root.resolve()} as a pattern, and finds "
            "nothing. Use a path without them."
        )
    with files.filling(root):
        identity = {"format": FORMAT, "seed": secrets.token_hex(16), "simulated": simulated}
        (root / "submitted").mkdir(parents=True)
        (root / IDENTITY).touch(0o600)
        files.write(root, contents | {IDENTITY: json.dumps(identity).encode()})
        course = Course.open(root)
        release(course)
        if items:
            with gradebook.opened(course) as book:
                book.db.execute(ITEMS.delete())
                book.db.execute(ITEMS.insert(), items)
                book.db.commit()
    return course
