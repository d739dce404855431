"""Check your work, or pack it for handing in."""

import argparse
import io
import os
import subprocess
import sys
from pathlib import Path

OURS = Path(__file__).resolve().parent.parent


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m cs231n", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    check = commands.add_parser("check", help="check your work; exit 0 only if all of it passes")
    check.add_argument("names", nargs="*", metavar="EXERCISE", help="default: all of them")
    check.add_argument("--quick", action="store_true", help="do not train with the final settings")
    commands.add_parser("submit", help="pack your work as submission.zip")
    args = parser.parse_args()

    # Imported here, so that --help is quick and the right copy of the package is in use.
    from . import handout, packing
    from .checks import local, show
    from .checks.assignment import Assignment

    try:
        if args.command == "submit":
            packing.submit()
            return 0
        assignment = Assignment.of(handout.ROOT)
        if unknown := [name for name in args.names if name not in assignment.points]:
            parser.error(f"no exercise {unknown[0]!r}; choose from {', '.join(assignment.points)}")
        results = []
        for result in local.results(args.names or list(assignment.points), train=not args.quick):
            results.append(result)
            print(show.as_text(result, assignment.points[result.name]), end="\n\n", flush=True)
        blank = (
            []
            if args.names
            else packing.unanswered(assignment, handout.saved_notebooks(assignment))
        )
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (handout.HandoutError, OSError) as error:
        sys.exit(str(error))
    passed = sum(result.passed for result in results)
    print(f"{passed} of {len(results)} checks pass.", *blank, sep="\n")
    return int(passed < len(results))


def students_copy() -> Path:
    """Return the handout that the working folder is in, which an installed copy must not shadow."""
    if __package__:
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / "cs231n" / "checks" / "assignment.json").is_file():
                return folder.resolve()
    if OURS.name in ("site-packages", "dist-packages"):
        sys.exit("This folder is not in a handout. Change to the one that holds your notebooks.")
    return OURS


if __name__ == "__main__":
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every Windows console has a ✓
    try:
        # There is no package when this is run by its path, as `python path/to/cs231n`.
        if (root := students_copy()) != OURS or not __package__:
            command = [sys.executable, "-m", "cs231n", *sys.argv[1:]]
            sys.exit(subprocess.run(command, cwd=root).returncode)
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
