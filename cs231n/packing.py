"""Pack the student's work for handing in, and say what grading will make of it."""

import textwrap
import zipfile
from collections.abc import Iterator
from dataclasses import replace

from . import handout
from .checks import local, notebooks, show
from .checks.assignment import Assignment
from .checks.copies import Ambiguous
from .checks.model import Result
from .checks.notebooks import Notebook
from .handin import dry_run, home_record, sorting, versions
from .handin.home_record import HomeRecord
from .handin.originals import Originals
from .handin.sorting import OwnFiles

TARGET = handout.ROOT / "submission.zip"


def submit() -> None:
    """Write submission.zip, and then say what is unfinished and what grading will refuse."""
    assignment, originals = Assignment.of(handout.ROOT), Originals.of(handout.ROOT)
    found = handout.saved_notebooks(assignment)
    saved = _notebooks(assignment, found)
    files, too_large = handout.own_files(originals.documents)
    own = _sort(files, saved, originals)

    # Packing comes first, so that code which hangs cannot stop anyone from handing in.
    packed = saved | own.modules | own.data | own.edited | own.documents
    _pack(packed)
    if own.documents:
        print(f"With it, for whoever marks your answers: {', '.join(own.documents)}")
    if too_large:
        print(f"There was no room for {len(too_large)} documents, such as {too_large[-1]}")
    print("Checking what was packed...", flush=True)

    course = _encoded(originals.supplied | originals.stubs)
    graded = dry_run.as_graded(course | saved | own.modules | own.data, list(assignment.points))
    doubtful = [name for name in assignment.points if not _is_settled(graded.get(name))]
    moved = {place: path for place, path in own.taken_from.items() if path != place}
    # If a module was taken from a copy, then `check` does not judge the code that was packed.
    at_home = graded | ({} if moved else dry_run.as_at_home(doubtful))
    known = [one for one in at_home.values() if not (one.held or (moved and one.name in doubtful))]
    scores = {result.name: result.score(100) for result in known}
    verdicts = {result.name: home_record.verdict(result) for result in known}
    code = home_record.digests(own, found, assignment.outlines)
    record = HomeRecord(code, scores, verdicts=verdicts)
    _write(packed | {home_record.FILE: record.dumps()})

    # Only now is there time to train with the final settings.
    tasks = local.task_modules()
    tuned = [name for name, result in graded.items() if name not in tasks and result.passed]
    results = {name: at_home[name] for name in at_home.keys() - tuned}
    results |= dry_run.as_at_home(tuned, train=True)
    left = [*_short(assignment, results), *unanswered(assignment, found)]
    left += [f"{place} was packed from your {path}" for place, path in moved.items()]
    _report(left, list(_refusals(graded, at_home, own, originals)))
    for line in assignment.notice:
        print(line)


def unanswered(assignment: Assignment, found: dict[str, Notebook]) -> list[str]:
    """Describe each missing notebook, and each written answer that is blank in a saved one."""
    left = []
    for name, outline in assignment.outlines.items():
        if name not in found:
            left.append(f"{name}.ipynb is not in {handout.NOTEBOOKS}, or cannot be read")
            continue
        left += [
            f'{name}.ipynb has nothing under "{slot.opening.strip("*#: ")}"'
            for slot in outline
            if slot.stub is not None and slot.points and not found[name].answers[slot.name].text
        ]
    return left


def _notebooks(assignment: Assignment, found: dict[str, Notebook]) -> dict[str, bytes]:
    """Return the assigned notebooks under their own names, and any that holds other writing."""
    here = {path.name: path.read_bytes() for path in handout.NOTEBOOKS.glob("*.ipynb")}
    # One that cannot be read is packed all the same, so that a person gets to look at it.
    paths = {f"{name}.ipynb": f"{name}.ipynb" for name in assignment.outlines}
    paths |= {f"{name}.ipynb": notebook.path for name, notebook in found.items()}
    for path in sorted(here.keys() - paths.keys() - set(paths.values())):
        if notebooks.notes_in(path, here[path], assignment.outlines):
            paths[path] = path
    return {name: here[path] for name, path in paths.items() if path in here}


def _sort(files: dict[str, bytes], saved: dict[str, bytes], originals: Originals) -> OwnFiles:
    """Tell the student's files apart just as grading will."""
    tasks = dict.fromkeys(local.task_modules().values(), b"")
    stubs = tasks | _encoded(originals.stubs)
    try:
        return sorting.sort(files, tasks, stubs, _encoded(originals.supplied))
    except Ambiguous as error:
        # A minute before the deadline, a file that makes the staff ask is better than none.
        _pack(saved | files)
        raise handout.HandoutError(
            f"Grading will refuse this file: {error}\n"
            "Keep your best work under the handout's own name, move the other file out of the "
            "handout, and pack again."
        ) from None


def _encoded(texts: dict[str, str]) -> dict[str, bytes]:
    return {path: text.encode() for path, text in texts.items()}


def _pack(files: dict[str, bytes]) -> None:
    _write(files)
    print(f"Packed {len(files)} files, as last saved, into {TARGET}", flush=True)


def _write(files: dict[str, bytes]) -> None:
    draft = TARGET.with_name(f".{TARGET.name}")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    draft.replace(TARGET)


def _is_settled(result: Result | None) -> bool:
    """Say whether a check would give the same anywhere: nothing that was tried has failed."""
    return result is not None and all(p.state in ("right", "unattempted") for p in result.parts)


def _refusals(
    graded: dict[str, Result], at_home: dict[str, Result], own: OwnFiles, originals: Originals
) -> Iterator[str]:
    """Describe what works on this machine, and will not in grading."""
    losses: dict[str, list[str]] = {}  # one faulty line often costs several checks
    for name, here in at_home.items():
        if name not in graded:
            losses.setdefault("  It ends Python, or never finishes.", []).append(name)
        elif graded[name].score(100) < here.score(100):
            faults = tuple(part for part in graded[name].parts if part.state != "right")
            why = show.as_text(replace(graded[name], parts=faults)).partition("\n")[2]
            losses.setdefault(why, []).append(name)
    yield from (f"{', '.join(names)}:\n{why}" for why, names in losses.items())
    for path, source in own.modules.items():
        yield from versions.differences(path, source, originals)
    for path in own.edited:
        yield f"{path} has changes, which grading ignores. Put your own code in a new module"


def _short(assignment: Assignment, results: dict[str, Result]) -> Iterator[str]:
    for name, points in assignment.points.items():
        if name not in results:
            yield f'check("{name}") did not come to an end. Run it yourself to see why'
        elif all(part.state in ("blocked", "held") for part in results[name].parts):
            yield f'check("{name}") was not judged. {results[name].parts[0].reason}'
        elif not results[name].passed:
            yield f'check("{name}") gives {results[name].score(points):g} of {points:g} points'


def _report(left: list[str], refused: list[str]) -> None:
    lists = {"Still unfinished:": left, "This works here, but not in grading:": refused}
    for heading, entries in lists.items():
        if entries:
            print(heading, textwrap.indent(show.printable("\n".join(entries)), "  "), sep="\n")
    if refused:
        print(
            "Grading has only what was packed, with no images, network or other processes.\n"
            "Put these right and pack again, or your grade may have to wait for the course staff."
        )
    elif left:
        print("You can hand the file in as it is, or finish these and pack it again.")
    else:
        print("Every check passes and every question has an answer. Hand that file in.")
