"""Set out alike work in two columns, with what it shares marked."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from grader import fingerprints
from grader.course.folder import Course
from grader.course.rubric import Rubric
from grader.people import Student
from grader.similarity.pairs import Comparison, Match, Pair, given

from . import feedback, pages

PAGE = "similar.html"
MOST_PAIRS = 40
MOST_PARTS = 4  # of each pair
MARKS = "", "shared", "rare"

Passage = tuple[str, str]  # its mark, and its text


@dataclass(frozen=True)
class Shown:
    pair: Pair
    parts: list[tuple[Match, list[list[Passage]]]]  # each with its two columns


def write(
    course: Course, rubric: Rubric, comparison: Comparison, students: Sequence[Student]
) -> Path:
    pages.write(course.root / PAGE, "similar.html", **values(rubric, comparison, students))
    return course.root / PAGE


def values(rubric: Rubric, comparison: Comparison, students: Sequence[Student]) -> dict[str, Any]:
    """Return what the template side_by_side.html needs."""
    code = given(rubric)[0] if comparison.pairs else set()
    shown: list[Shown] = []
    named: list[Pair] = []
    seen: set[int] = set()
    for pair in comparison.pairs:
        works = pair.first, pair.second
        # A ring of six makes fifteen pairs, of which five show all that there is to see.
        if seen.issuperset(map(id, works)) or len(shown) == MOST_PAIRS:
            named.append(pair)
            continue
        seen.update(map(id, works))
        parts = [
            (match, [_marked(work.parts[match.part], match, code) for work in works])
            for match in pair.matches[:MOST_PARTS]
        ]
        shown.append(Shown(pair, parts))
    return {
        "comparison": comparison,
        "shown": shown,
        "named": named,
        "labels": labels(students),
        "titles": titles(rubric),
    }


def labels(students: Sequence[Student]) -> Mapping[str, str]:
    """Return what to call each student, by id. Namesakes have their ids added."""
    names = Counter(student.name.casefold() for student in students)
    return {
        one.id: f"{one.name} ({one.id})" if names[one.name.casefold()] > 1 else one.name
        for one in students
    }


def titles(rubric: Rubric) -> Mapping[str, str]:
    """Return what to call each module and each graded cell."""
    cells = {name: feedback.heading(rubric, slot) for name, slot in rubric.graded.items()}
    return cells | {path: Path(path).name for path in rubric.modules}


def _marked(text: str, match: Match, given_code: set[int]) -> list[Passage]:
    pieces = _lines(text, match, given_code) if match.part.endswith(".py") else _words(text, match)
    runs = groupby(pieces, key=lambda piece: piece[0])
    return [(MARKS[level], "".join(piece for _, piece in run)) for level, run in runs]


def _level(key: int, match: Match) -> int:
    return (key in match.shared) + (key in match.rare)


def _lines(source: str, match: Match, given_code: set[int]) -> Iterator[tuple[int, str]]:
    """Yield the student's own lines, the shared ones' neighbours, and the `def` above each."""
    levels: dict[int, int] = {}
    for step in fingerprints.steps(source):
        if keys := fingerprints.of_code([step], given_code):
            *_, first, last = step
            levels |= dict.fromkeys(range(first - 1, last), max(_level(key, match) for key in keys))
    near = {at + apart for at, level in levels.items() if level for apart in (-1, 0, 1)}
    lines, heading = source.split("\n"), None
    for at, line in enumerate(lines):
        heading = at if line.lstrip().startswith("def ") else heading
        if (at in near or at in levels) and "OF YOUR CODE" not in line:
            if heading not in (None, at):
                yield 0, f"{heading + 1:3} {lines[heading]}\n"
            heading = None
            yield levels.get(at, 0), f"{at + 1:3} {line}\n"


def _words(text: str, match: Match) -> Iterator[tuple[int, str]]:
    runs = [_level(key, match) for key in fingerprints.of_prose(text)]
    end = before = 0
    for at, word in enumerate(fingerprints.WORD.finditer(text)):
        level = max(runs[max(at - fingerprints.RUN + 1, 0) : at + 1], default=0)
        yield min(level, before), text[end : word.start()]
        yield level, word[0]
        end, before = word.end(), level
    yield 0, text[end:]
