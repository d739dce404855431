"""`grader build`: regenerate the stubs, notebooks and public cases from the masters."""

import click

from grader.handout import build


@click.command()
@click.option("--check", is_flag=True, help="write nothing; fail if anything is out of date")
def command(check: bool) -> int:
    paths = list(build.stale()) if check else build.build()
    for path in paths:
        print(f"{path} is out of date. Run: grader build" if check else f"Wrote {path}")
    if not paths:
        print("The generated files are up to date.")
    return int(check and bool(paths))
