"""`grader diagnose`: name the mistakes in loose modules."""

import json
from pathlib import Path

import click

from cs231n.checks import show
from grader.judging.diagnose import diagnose
from grader.tasks.catalogue import Catalogue

from .console import progress
from .options import jobs_option, no_sandbox_option


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE.py ...")
@click.option("--json", "as_json", is_flag=True, help="print one JSON object")
@click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="know this course's own tasks too",
)
@jobs_option
@no_sandbox_option
def command(
    files: tuple[str, ...], as_json: bool, course: Path | None, jobs: int | None, no_sandbox: bool
) -> int:
    """It takes softmax.py, linear_svm.py and the like, and needs no course and no data."""
    paths = list(dict.fromkeys(files))
    ready = progress(
        diagnose(paths, Catalogue.of(course), not no_sandbox, jobs), len(paths), "file"
    )
    diagnoses = {diagnosis.path: diagnosis for diagnosis in ready}
    if as_json:
        print(json.dumps({path: diagnoses[path].by_function() for path in paths}, indent=1))
        return 0
    for path in paths:
        print(show.printable(f"== {path}"))
        for result in diagnoses[path].results:
            print(show.as_text(result), end="\n\n")
    return 0
