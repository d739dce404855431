"""Find the modules and the answers in a submission, however it was named, nested or saved."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from cs231n.checks import notebooks
from cs231n.checks.copies import Ambiguous, plain_name
from cs231n.checks.notebooks import Answer, Cell, Notebook
from cs231n.handin import home_record, sorting
from cs231n.handin.home_record import HomeRecord
from grader.errors import GraderError
from grader.unpack import RECORDS, Work
from grader.unpack.names import PROBLEM, SKIPPED

from .pictures import pasted
from .repairs import CHOOSE, file_repairs, notebook_repairs, some
from .rubric import Rubric

NOTHING = "It holds none of the assignment's notebooks or modules."
ASK = "Ask for the work, or move its folder out of submitted/ to count it as missing."


@dataclass(frozen=True)
class Submission:
    # By their paths in a handout.
    modules: dict[str, bytes]  # the student's own
    data: dict[str, bytes]  # small files that those modules name
    edited: dict[str, bytes]  # their versions of supplied modules, which are never run

    notebooks: dict[str, Notebook]
    answers: dict[str, Answer | None]  # None where there may be one that only a person can find
    # The student's writing outside the answer cells.
    documents: dict[str, bytes]  # by their paths in the submission
    passages: dict[str, Cell]  # by where they are, such as "softmax.ipynb, cell 15"

    home: HomeRecord | None  # what `submit` recorded, if that was for this very code
    notes: list[str]  # each repair, for the instructor
    elsewhere: list[str]  # the missing modules that may be in something which was not read
    unread: list[bytes | str]  # the damaged notebooks, and the notes on files that were skipped

    @property
    def files(self) -> dict[str, bytes]:
        """What their code has around it when it runs. As at home, it may save into datasets/."""
        return {"datasets/.keep": b""} | self.data | self.modules

    def pictures(self, rubric: Rubric, cell: str) -> Iterator[tuple[str, str]]:
        """Yield the pictures that are pasted in an answer, or beside it."""
        for name, notebook in self.notebooks.items():
            outline = rubric.edition.assignment.outlines[name]
            for at in (at for at, slot in enumerate(outline) if slot.name == cell):
                for one in notebook.cells:
                    if one.slot in (at - 1, at):
                        yield from pasted(one)


def take_in(work: Work, rubric: Rubric) -> Submission:
    """Raise GraderError if only a person can say what should be graded."""
    if PROBLEM in work.files:
        raise GraderError(work.files[PROBLEM].decode(errors="replace")[:500].strip())
    # `grader collect` leaves a list of what it skipped.
    skipped = work.notes + work.files.get(SKIPPED, b"").decode(errors="replace").splitlines()[:9]
    files = {path: work.files[path] for path in sorted(work.files.keys() - RECORDS)}
    saved = {path: files[path] for path in files if sorting.NOTEBOOK.search(path)}

    outlines = rubric.edition.assignment.outlines
    handed_out = rubric.handed_out
    stubs = {path: handed_out.get(path, b"") for path in rubric.editable}
    supplied = {path: handed_out[path] for path in handed_out.keys() - stubs.keys()}
    try:
        found, unreadable = notebooks.find(saved, outlines)
        kept = {path: one for path, one in files.items() if not rubric.is_supplied(path, one)}
        own = sorting.sort(kept, rubric.modules, stubs, supplied)
    except Ambiguous as error:
        raise GraderError(f"{error} {CHOOSE}") from error
    if not (own.modules or found or unreadable):
        holds = [f"It has {some(list(own.documents))}."] if own.documents else []
        raise GraderError(" ".join([NOTHING, *holds, *skipped, ASK]))

    # A module that comes with no task in it need not be handed in.
    complete = rubric.catalogue.stubs.keys() - rubric.catalogue.task_modules.values()
    missing = [path for path in rubric.modules if path not in own.modules and path not in complete]
    notes = [*file_repairs(own, missing), *skipped]
    notes += [f"{path} cannot be read as a notebook." for path in unreadable]
    for name, outline in outlines.items():
        notes += notebook_repairs(name, found.get(name), outline)

    writing = {notebook.path: notebook.passages for notebook in found.values()}
    if stray := sorted(saved.keys() - writing.keys() - set(unreadable)):
        notes.append(f"Other notebooks were left out: {some(stray)}.")
        writing |= {path: notebooks.notes_in(path, saved[path], outlines) for path in stray}
    passages = {f"{path}, cell {n}": cell for path in writing for n, cell in writing[path].items()}
    if own.documents or passages:
        where = "; ".join([*own.documents, *passages][:4])
        notes.append(f"There is writing outside the answer cells: {where}.")

    return Submission(
        own.modules,
        own.data,
        own.edited,
        found,
        _answers(rubric, found, unreadable, skipped, bool(own.documents or passages)),
        own.documents,
        passages,
        _home_record(files, home_record.digests(own, found, outlines), handed_out),
        notes,
        missing if skipped or own.documents else [],
        [*(saved[path] for path in unreadable), *skipped],
    )


def _answers(
    rubric: Rubric,
    found: dict[str, Notebook],
    unreadable: list[str],
    skipped: list[str],
    other_writing: bool,
) -> dict[str, Answer | None]:
    outlines = rubric.edition.assignment.outlines
    answers: dict[str, Answer | None] = {}
    for name, outline in outlines.items():
        theirs = found[name].answers if name in found else {}
        answers |= theirs
        damaged = set(map(plain_name, unreadable)) - (outlines.keys() - {name})
        # What was skipped may be the notebook, or just the answers, in another form.
        lost = damaged or (skipped and name not in found)
        lost = lost and not any(answer.text for answer in theirs.values())
        for slot in outline:
            blank = slot.stub is not None and not (slot.name in theirs and theirs[slot.name].text)
            if blank and (lost or ((other_writing or skipped) and slot.points is not None)):
                answers[slot.name] = None
    return answers


def _home_record(
    files: dict[str, bytes], code: dict[str, str], handed_out: dict[str, bytes]
) -> HomeRecord | None:
    for path, content in files.items():
        if plain_name(path) == PurePosixPath(home_record.FILE).stem:
            record = HomeRecord.loads(content)
            if record and record.is_for(code, handed_out):
                return record
    return None
