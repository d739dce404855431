"""Gather what is compared: each student's work, and the work that the instructor has collected."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from cs231n.checks import notebooks
from cs231n.checks.copies import Ambiguous, plain_name
from grader.course.folder import CONFIG, Course
from grader.course.record import Record
from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.fingerprints import MAX_TEXT, STORED, Step, as_text
from grader.lms import register
from grader.unpack import folder_entries, read_entries, read_work
from grader.unpack.entries import disk_entry
from grader.unpack.names import CODE

DEFINITION = re.compile(rb"^(?:def|class) (\w+)", re.MULTILINE)  # Python 2 would not parse


@dataclass(frozen=True)
class Work:
    """One hand-in. A part is a module, by its path in a handout, or a written answer, by name."""

    owners: list[str]  # a student or a group's members; for outside work, where it was found
    parts: dict[str, str]
    outside: bool = False
    # By module, then by exercise and the mistake's name: what the judge said.
    mistakes: dict[str, dict[tuple[str, str], str]] = field(default_factory=dict)
    stored: dict[str, list[Step]] = field(default_factory=dict)  # by each module's checksum


def modules(rubric: Rubric) -> list[str]:
    return [path for path in rubric.modules if path.endswith(".py")]


def questions(rubric: Rubric) -> list[str]:
    slots = rubric.graded.values()
    return [slot.name for slot in slots if slot.kind == "markdown" and slot.stub is not None]


def of_class(
    course: Course, rubric: Rubric, records: Mapping[str, Record], unread: list[str]
) -> Iterator[Work]:
    """Use what grading stored for those with a record, and the submission itself for the rest."""
    attempts, groups = register.load(course.root).attempts, defaultdict(list)
    for student in course.submitters():
        attempt = attempts.get(student)  # a group's members were all collected from one upload
        groups[(attempt.label, attempt.digest) if attempt else student].append(student)
    for members in groups.values():
        if record := records.get(members[0]):
            yield _graded(members, course.folder("autograded", members[0]), record, rubric)
            continue
        try:
            files = read_work(course.submission(members[0])).files
        except (GraderError, OSError) as error:
            unread.append(f"{members[0]}: {error}")
            continue
        # Of two files that hold the same part, the one with the shorter name is kept.
        found = sorted(_parts(files, rubric), key=lambda one: -len(one[0]))
        yield Work(members, {part: text for _, part, text in found})


def _graded(members: list[str], folder: Path, record: Record, rubric: Rubric) -> Work:
    files = {
        f"{parent}/{name}".removeprefix(f"{folder}/"): Path(parent, name).read_bytes()
        for parent, _, names in os.walk(folder)
        for name in names
        if name.endswith(".py")
    }
    parts = {name: record.answers.get(name, "") for name in questions(rubric)}
    helpers = sorted(files.keys() - rubric.editable)
    for path in files.keys() & modules(rubric):
        # Code that was moved to a helper module counts with the module that imports it.
        imports = b" ".join(line for line in files[path].splitlines() if b"import " in line)
        imported = re.findall(r"\w+", imports.decode(errors="replace"))
        named = [one for one in helpers if PurePosixPath(one).stem in imported]
        parts[path] = "\n".join(as_text(files[one]) for one in (path, *named))[:MAX_TEXT]

    mistakes: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for name, result in record.results.items():
        if exercise := rubric.graded[name].exercise:
            for finding in result.findings:
                if finding.named and finding.certain and finding.credit < 1:
                    module = mistakes[rubric.catalogue.path_of(exercise)]
                    module[exercise, finding.mistake] = finding.message
    stored = {}
    with suppress(OSError, ValueError):  # it only saves time
        stored = json.loads((folder / STORED).read_bytes())
    return Work(members, parts, mistakes=mistakes, stored=stored)


def outside(place: Path, course: Course, rubric: Rubric, unread: list[str]) -> list[Work]:
    """Read a file, or a folder of any mixture of files, folders, archives and earlier courses."""
    if not place.exists():
        raise GraderError(f"There is no {place}. Give --against a folder of work to compare with.")
    whole, own = place.resolve(), course.root / "submitted"
    if own.is_relative_to(whole) or whole.is_relative_to(own):
        raise GraderError(f"{place} overlaps this course's own submissions. Name another folder.")
    entries = list(folder_entries(whole)) if whole.is_dir() else [disk_entry("", whole)]
    courses = tuple(one.name.removesuffix(CONFIG) for one in entries if one.name.endswith(CONFIG))
    submitted = tuple(f"{folder}submitted/" for folder in courses)
    found: list[tuple[str, str, str]] = []
    for entry in entries:
        if entry.name.startswith(submitted) or not entry.name.startswith(courses):
            path = PurePosixPath(whole.name, entry.name)
            try:
                files = read_entries([entry._replace(name=str(path))]).files
            except GraderError as error:
                unread.append(f"{path}: {error}")
            else:
                found += _parts(files, rubric)
    if not found:
        raise GraderError(
            " ".join([f"{place} holds no modules or answers for this assignment.", *unread[-1:]])
            + "\nPut the .py files, notebooks or zips there. Unpack a zip of a whole class first."
        )
    return list(_by_author(found, 1, several=whole.is_dir()))


def _by_author(
    found: list[tuple[str, str, str]], depth: int, several: bool = False
) -> Iterator[Work]:
    """Take a folder or zip for one author's, unless it holds some part twice: then look inside."""
    parts = {part: text for _, part, text in found}
    paths = [path for path, _, _ in found]
    if (len(parts) == len(found) and not several) or len(set(paths)) == 1:
        yield Work([os.path.commonpath(paths)], parts, outside=True)
        return
    inside = defaultdict(list)
    for one in found:
        inside[tuple(one[0].split("/")[: depth + 1])].append(one)
    for folder in inside.values():
        yield from _by_author(folder, depth + 1)


def _parts(files: Mapping[str, bytes], rubric: Rubric) -> Iterator[tuple[str, str, str]]:
    """Yield the path, part and text of each module and answer, whatever the file is called."""
    for path in filter(CODE.search, files):
        content = files[path]
        if ".ipynb" in path.rpartition("/")[2].lower():
            yield from ((path, name, text) for name, text in _answers(path, content, rubric))
        elif module := _module(path, content, rubric):
            yield path, module, as_text(content)


def _module(path: str, content: bytes, rubric: Rubric) -> str:
    """Return the handout's module that has the most definitions in common with this one."""
    defined = set(DEFINITION.findall(content))

    def likeness(module: str) -> tuple[int, bool]:
        stub = rubric.handed_out.get(module, b"")
        return len(defined & set(DEFINITION.findall(stub))), plain_name(module) == plain_name(path)

    best = max(modules(rubric), key=likeness, default="")
    return best if any(likeness(best)) and content != rubric.handed_out.get(best) else ""


def _answers(path: str, content: bytes, rubric: Rubric) -> Iterator[tuple[str, str]]:
    outlines = rubric.edition.assignment.outlines
    with suppress(Ambiguous):
        for name, notebook in notebooks.find({path: content}, outlines)[0].items():
            ours = any(not cell.added for cell in notebook.cells if cell.kind == "markdown")
            # Another course asks other questions, so any of its answers may have served for any.
            prose = [cell.text for cell in notebook.cells if cell.kind == "markdown"]
            answered = "\n\n".join(text for text in prose if "answer" in text.lower())
            for slot in outlines[name]:
                if slot.name in questions(rubric):
                    text = notebook.answers[slot.name].text if ours else answered
                    yield from [(slot.name, text[:MAX_TEXT])] if text else []
