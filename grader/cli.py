"""The `grader` command: it finds the subcommands in `commands/`, and turns errors into messages."""

import ast
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from grader.errors import GraderError

ABOUT = """\
Hand out and grade the image classification assignment.

\b
To see it work:   grader demo
To run a course:  init, hand out the zip, collect, grade, mark, export"""
EXIT_CODES = "Exit code: 0 if all went well, 1 if something needs you, 2 if nothing could be done."


def summaries() -> dict[str, str]:
    """Return each subcommand's summary, by name.

    The modules are read, not imported: numpy and nbgrader take seconds, and --help needs neither.
    """
    found = {}
    for path in sorted(Path(__file__).with_name("commands").glob("*.py")):
        docstring = ast.get_docstring(ast.parse(path.read_bytes())) or ""
        heading, _, summary = docstring.partition("\n")[0].partition(": ")
        if heading == f"`grader {path.stem.replace('_', '-')}`":
            found[path.stem.replace("_", "-")] = summary.removesuffix(".")
    return found


class Subcommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(summaries())

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if not (summary := summaries().get(name)):
            return None
        command = importlib.import_module(f"grader.commands.{name.replace('-', '_')}").command
        more = command.callback.__doc__ or ""
        command.name, command.help = (
            name,
            f"{summary[0].upper()}{summary[1:]}.\n\n    {more}".strip(),
        )
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(summaries().items()))


grader = Subcommands(
    "grader",
    help=ABOUT,
    epilog=EXIT_CODES,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack a name's letters
    # jsonschema would spend a second building this optional grammar, which nothing here uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    gc.set_threshold(50_000)  # at the default of 700, a quarter of a report's time goes on it
    try:
        # Not click's own main(), which exits with 1 after Ctrl-C or a closed pipe.
        with grader.make_context("grader", [*arguments] or ["--help"]) as context:
            code = grader.invoke(context) or 0
        sys.stdout.flush()
        return code
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except click.ClickException as error:
        error.show()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would flush again on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except GraderError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"{error}\nPut that right, and run the command again.", file=sys.stderr)
    except KeyboardInterrupt:
        print("\nStopped. Nothing is lost: run the command again to finish.", file=sys.stderr)
        return 130
    return 2
