"""Fill in a page's template. Every value is escaped, and every page is one self-contained file."""

from datetime import datetime
from pathlib import Path
from typing import Any

import jinja2

from cs231n.checks.show import lines, printable

from .prose import prose

LOADER = jinja2.PackageLoader(__package__)
TEMPLATES = jinja2.Environment(
    loader=LOADER,
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["now"] = lambda: f"{datetime.now().astimezone():%Y-%m-%d at %H:%M %Z}"
TEMPLATES.filters["lines"] = lines
TEMPLATES.filters["prose"] = prose
TEMPLATES.filters["number"] = lambda value: f"{round(value, 2):g}"


def write(path: Path, template: str, **values: Any) -> None:
    """Write the page whole or not at all, and leave one that is the same alone."""
    content = printable(TEMPLATES.get_template(template).render(**values)).encode()
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.new")
    draft.write_bytes(content)
    draft.replace(path)
