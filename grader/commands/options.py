"""The arguments and options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)  # each command explains a bad path itself
COUNT = click.IntRange(min=1)

course_argument = click.argument("folder", type=PATH, metavar="COURSE")
against_option = click.option(
    "--against",
    type=PATH,
    multiple=True,
    metavar="DIR",
    help="also compare with last year's work or public solutions in this folder",
)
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


def _text_encoding(context: click.Context, option: click.Parameter, name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except LookupError:
        raise click.BadParameter("give one such as cp949, gbk, cp932 or cp1251.") from None
    return name


encoding_option = click.option(
    "--encoding", metavar="NAME", callback=_text_encoding, help="of what is not in UTF-8, e.g. gbk"
)
