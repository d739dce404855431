"""`grader solution`: write a handout filled in for full marks."""

from pathlib import Path

import click

from grader.handout import files

from .options import PATH, TakesNotebooks, notebooks_option


@click.command(cls=TakesNotebooks)
@click.argument("folder", type=PATH, metavar="DIR")
@notebooks_option
def command(folder: Path, notebooks: tuple[str, ...]) -> int:
    """DIR is a new folder."""
    with files.filling(folder):
        files.write(folder, files.Edition.from_masters(notebooks).solution())
    print(f"Wrote a solved handout to {folder}. Keep it from your students.")
    return 0
