"""`grader task`: start a judged task of your own, from an example."""

import shlex
from pathlib import Path
from string import Template

import click

from grader import ASSIGNMENT, tasks
from grader.course.folder import Course
from grader.errors import GraderError
from grader.tasks.catalogue import OWN, check_name

from .options import course_argument


@click.command()
@course_argument
@click.argument("name")
def command(folder: Path, name: str) -> int:
    """It writes COURSE/tasks/NAME.py, which students get as cs231n/NAME.py."""
    Course.open(folder)
    path = folder / OWN / f"{name.removesuffix('.py')}.py"
    check_name(path, name.removesuffix(".py"))
    if path.exists():
        raise GraderError(f"{path} exists already. Edit it, or choose another name.")
    example = Path(tasks.__file__).with_name("example.py.txt").read_text(encoding="utf-8")
    path.parent.mkdir(exist_ok=True)
    path.write_text(Template(example).substitute(name=path.stem), encoding="utf-8")
    print(f"Wrote {path}. Put your own solution, cases and mistakes in it. Then:")
    print(
        f'  Add a test cell with check("{path.stem}") to a notebook in {folder}/source/{ASSIGNMENT}'
    )
    print(f"  Prove it with   grader verify {shlex.quote(str(folder))}")
    return 0
