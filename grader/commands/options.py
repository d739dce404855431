"""The arguments and options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)  # each command explains a bad path itself
COUNT = click.IntRange(min=1)

course_argument = click.argument("folder", type=PATH, metavar="COURSE")
jobs_option = click.option(
    "--jobs", type=COUNT, metavar="N", help="how many at once (default: one per core)"
)
no_sandbox_option = click.option(
    "--no-sandbox", is_flag=True, help="run the code unconfined: only if you trust it"
)
notebooks_option = click.option(
    "--notebooks", multiple=True, metavar="NAME ...", help="e.g. softmax svm (default: all)"
)


class TakesNotebooks(click.Command):
    """Read `--notebooks a b` as `--notebooks a --notebooks b`, the only form that click knows."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for word in args:
            if spelled[-2:-1] == ["--notebooks"] and not word.startswith("-"):
                spelled.append("--notebooks")
            spelled.append(word)
        return super().parse_args(ctx, spelled)
