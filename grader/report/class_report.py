"""One page on how the class did, to read before the next lecture."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from cs231n.checks.model import Finding, Result
from cs231n.checks.notebooks import Slot
from grader.course.folder import Course
from grader.course.rubric import Rubric
from grader.course.standings import Entry
from grader.people import Student
from grader.similarity.pairs import compare

from . import charts, feedback, pages, side_by_side

PAGE = "report.html"
LOW = 0.5  # of the points that have been decided so far
# These findings quote one student's accuracy, which says nothing of the rest.
HEADLINES = {
    "low_accuracy": "The final settings fall short of the accuracy for full marks.",
    "diverged": "With the final settings the loss grows instead of falling.",
}
UNSURE = "Something is wrong, and the feedback could only ask about the cause."


@dataclass(frozen=True)
class Mistake:
    """One thing that the judge said, and of whom it said so in each place."""

    message: str
    hints: set[str] = field(default_factory=set)
    places: dict[str, list[Student]] = field(default_factory=dict)

    @property
    def count(self) -> int:
        return len({student.id for students in self.places.values() for student in students})

    @property
    def rows(self) -> list[tuple[str, tuple[Student, ...]]]:
        """The places, the commonest first. Those with the same students share a row."""
        places = defaultdict(list)
        for place, students in sorted(self.places.items(), key=lambda one: -len(one[1])):
            places[tuple(students)].append(place)
        return [("; ".join(names), students) for students, names in places.items()]


@dataclass(frozen=True)
class Tally:
    """How one graded cell went."""

    title: str
    points: float
    mean: float | None  # None until most are marked: blanks, which score at once, would skew it
    counts: Counter[str]  # of full, part, none, blank and waiting


def write(
    course: Course, rubric: Rubric, entries: Sequence[Entry], against: Sequence[Path] = ()
) -> Path:
    graded = [entry for entry in entries if entry.record]
    scores = [entry.standing.score or 0 for entry in graded]
    ids = (entry.standing.student.id for entry in graded)
    page = feedback.page_of(course, rubric, "{}").relative_to(course.root).as_posix()
    records = {entry.standing.student.id: entry.record for entry in entries if entry.record}
    comparison = compare(course, rubric, records, against)
    pages.write(
        course.root / PAGE,
        "report.html",
        entries=entries,
        graded=graded,
        links={key: page.format(quote(key, errors="replace")) for key in ids},
        simulated=course.simulated,
        stand_in=any(e.record and e.record.stand_in for e in graded),
        max_score=rubric.max_score,
        median=statistics.median(scores) if scores else None,
        attention=_attention(entries, rubric),
        bars=charts.histogram(scores, rubric.max_score),
        tallies=[
            (title, [_tally(rubric, slot, graded) for slot in slots])
            for title, slots in feedback.sections(rubric)
        ],
        mistakes=_mistakes(graded, rubric),
        tuned=[
            (slot.exercise, feedback.heading(rubric, slot), tuning)
            for slot in rubric.graded.values()
            if (tuning := charts.tuning(graded, slot.exercise))
        ],
        repairs=_repairs(graded),
        **side_by_side.values(rubric, comparison, [entry.standing.student for entry in entries]),
    )
    return course.root / PAGE


def _attention(entries: Sequence[Entry], rubric: Rubric) -> dict[str, dict[str, list[Student]]]:
    """Return who needs attention, by kind and then by reason."""
    found: dict[str, dict[str, list[Student]]] = defaultdict(lambda: defaultdict(list))
    shares = []
    for entry in entries:
        standing, record = entry.standing, entry.record
        if record is None:
            found[standing.status][standing.note].append(standing.student)
            continue
        waiting = {name for name, given in standing.points.items() if given is None}
        if reasons := [why for name, why in record.held.items() if name in waiting]:
            found["held"][" ".join(dict.fromkeys(reasons))].append(standing.student)
        if waiting - record.held.keys():
            found["unmarked"][""].append(standing.student)
        # Neither lateness nor a marker's backlog says that someone is struggling.
        earned = sum(given or 0 for given in standing.points.values())
        decided = rubric.max_score - sum(rubric.graded[name].points or 0 for name in waiting)
        if earned < LOW * decided:
            shares.append((earned / decided, standing.student))
    for share, student in sorted(shares, key=lambda pair: pair[0]):
        tens = int(share * 10) * 10
        found["low"][f"{tens}% to {tens + 10}%" if share else "No points"].append(student)
    return found


def _tally(rubric: Rubric, slot: Slot, graded: Sequence[Entry]) -> Tally:
    given = [entry.standing.points[slot.name] for entry in graded]
    known = [points for points in given if points is not None]
    return Tally(
        feedback.heading(rubric, slot),
        slot.points or 0,
        statistics.fmean(known) if len(known) > len(given) / 2 else None,
        Counter(_outcome(slot, entry) for entry in graded),
    )


def _outcome(slot: Slot, entry: Entry) -> str:
    assert entry.record
    points, result = entry.standing.points[slot.name], entry.record.results.get(slot.name)
    if points is None:
        return "waiting"
    if points >= (slot.points or 0):
        return "full"
    if points > 0:
        return "part"
    if result:
        return "blank" if any(mark.state == "unattempted" for mark in result.parts) else "none"
    return "blank" if entry.record.scores[slot.name] == 0 else "none"


def _mistakes(graded: Sequence[Entry], rubric: Rubric) -> list[Mistake]:
    """The most common first. Someone who repeats a mistake in several exercises counts once."""
    found: dict[tuple[str, str], Mistake] = {}
    for entry in graded:
        for name, result in entry.record.results.items() if entry.record else ():
            if (entry.standing.points[name] or 0) >= (rubric.graded[name].points or 0):
                continue  # whatever the judge said, a person has given full marks
            for finding, message, place in _said(result):
                # With no cause known, two findings are alike only in the same exercise.
                key = message, "" if finding.named and finding.certain else name
                mistake = found.setdefault(key, Mistake(message))
                mistake.hints.add(finding.hint if finding.certain else "")
                mistake.places.setdefault(place, []).append(entry.standing.student)
    return sorted(found.values(), key=lambda mistake: -mistake.count)


def _said(result: Result) -> Iterator[tuple[Finding, str, str]]:
    """Yield each finding that cost points, its words, and the exercise and parts that it is in."""
    said: dict[str, dict[str, Finding]] = defaultdict(dict)
    for part in result.parts:
        for finding in part.findings:
            if finding.credit < 1:  # not advice, nor what only follows from another mistake
                message = HEADLINES.get(finding.mistake, finding.message)
                said[message if finding.certain else UNSURE][part.title] = finding
    for message, parts in said.items():
        where = f" ({', '.join(parts)})" if len(parts) < len(result.parts) else ""
        yield next(iter(parts.values())), message, result.title + where


def _repairs(graded: Sequence[Entry]) -> list[tuple[str, list[Student]]]:
    found = defaultdict(list)
    for entry in graded:
        for note in dict.fromkeys(entry.record.notes if entry.record else ()):
            found[note].append(entry.standing.student)
    return sorted(found.items(), key=lambda pair: -len(pair[1]))
