"""Pack a course, and the grader itself, as the zip that Gradescope builds its image from."""

import json
import stat
import zipfile
from importlib import metadata
from pathlib import Path

from grader import ASSIGNMENT
from grader.course.folder import CONFIG, IDENTITY, Course
from grader.course.rubric import Rubric
from grader.course.source import WRITTEN
from grader.errors import GraderError
from grader.handout import files
from grader.tasks.catalogue import Catalogue

from . import results

HERE = Path(__file__).parent
SCRIPTS = "setup.sh", "run_autograder"


def write(course: Course, rubric: Rubric, target: Path) -> None:
    if course.policy.all_cells:
        raise GraderError(
            f"{CONFIG} sets c.Policy.all_cells, which needs more time and memory than Gradescope "
            "gives.\nUnset it, or grade with `grader grade`."
        )
    if any(target.resolve().is_relative_to(f.parent) for f in (course.source, course.release)):
        raise GraderError(
            f"{target} would reach students, and it holds the solutions. Choose another --output."
        )
    packed = contents(course, rubric)
    target.touch(0o600)
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in packed.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFREG | (0o755 if name in SCRIPTS else 0o644)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def contents(course: Course, rubric: Rubric) -> dict[str, bytes]:
    """Each part is named here, so that nothing of the students' comes along."""
    source = rubric.own | files.as_files(rubric.edition.source)
    source[WRITTEN] = "\n".join(sorted(rubric.written)).encode()
    config = (course.root / CONFIG).read_bytes() + b'\nc.Policy.data = "datasets"\n'
    config += b"c.IncludeHeaderFooter.enabled = False\n"  # these notebooks have theirs already
    return {
        **{name: (HERE / name).read_bytes().replace(b"\r\n", b"\n") for name in SCRIPTS},
        **installation(),
        "unfinished.json": json.dumps(results.not_graded(results.UNFINISHED)).encode(),
        f"course/{CONFIG}": config,
        f"course/{IDENTITY}": (course.root / IDENTITY).read_bytes(),
        **files.under(f"course/source/{ASSIGNMENT}", source),
        **{f"course/tasks/{one.name}": one.read_bytes() for one in course.root.glob("tasks/*.py")},
    }


def installation() -> dict[str, bytes]:
    """Return our two packages and the list of those they need, to install on another machine."""
    needs = [line for line in metadata.requires("cs231n-grader") or () if "extra ==" not in line]
    return {
        "requirements.txt": "".join(f"{line}\n" for line in needs).encode(),
        **files.under("packages/grader", files.read(HERE.parent)),
        **files.under("packages/cs231n", files.read(files.PACKAGE)),
        **files.under(
            "packages", Catalogue.of().stubs
        ),  # in a checkout, someone may have solved these
    }
