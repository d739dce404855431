"""Put a record in the form of Gradescope's results.json. All of it is plain text."""

from typing import Any

from cs231n.checks import show
from cs231n.checks.notebooks import Slot
from grader.course.questions import less_marker, title
from grader.course.record import Record
from grader.course.rubric import Rubric
from grader.judging.cells import is_own_test

Json = dict[str, Any]

PLAIN = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
UNFINISHED = (
    "The autograder did not finish: it failed, or ran out of time or memory. Submit again. "
    "If this comes back, tell the course staff, who can grade this submission another way."
)


def automatic(rubric: Rubric) -> dict[str, float]:
    """Return the points of each cell that needs no marker."""
    return {
        name: slot.points or 0
        for name, slot in rubric.graded.items()
        if slot.exercise or is_own_test(slot)
    }


def not_graded(why: str) -> Json:
    """The format demands a score and has no way to say "none", so the words must."""
    return PLAIN | {
        "score": 0,
        "output": "NOT GRADED. The 0 shown is a placeholder, not a mark for your work.",
        "tests": [{"name": "NOT GRADED", "status": "failed", "output": show.printable(why)}],
        "extra_data": {"status": "failed"},
    }


def graded(rubric: Rubric, record: Record) -> Json:
    points = automatic(rubric)
    score, most = round(sum(record.scores[name] or 0 for name in points), 2), sum(points.values())
    summary = [f"Automatic checks: {score:g} of {most:g} points, before any late penalty."]
    if written := round(rubric.max_score - most, 2):
        summary.append(f"The course staff mark your written answers, for {written:g} more.")
    if record.held:
        summary.append(f"NOT GRADED, and left out of that score: {', '.join(record.held)}.")
    if record.stand_in:
        summary.append("The accuracy is on generated stand-in images, not CIFAR-10.")
    return PLAIN | {
        "score": score,
        "output": show.printable("\n".join(summary + record.notes)),
        "tests": [
            _checked(slot, record) if name in points else _written(slot, record)
            for name, slot in rubric.graded.items()
        ],
        "extra_data": {"status": "held" if record.held else "graded"},
    }


def _checked(slot: Slot, record: Record) -> Json:
    result = record.results[slot.name]
    test = {
        "name": result.title,
        "status": "passed" if result.passed else "failed",
        "output": show.as_text(result).partition("\n")[2],
        "tags": [slot.name],
    }
    if result.held:
        advice = "\nPut that right and submit again, or ask the course staff to score it."
        return test | {"name": f"NOT GRADED: {result.title}", "output": f"{test['output']}{advice}"}
    return test | {"score": record.scores[slot.name], "max_score": slot.points}


def _written(slot: Slot, record: Record) -> Json:
    """Repeat the answer, so that the student sees that it arrived and the marker can read it."""
    name = f"{title(slot)} (marked by the staff, out of {slot.points:g})"
    if record.scores[slot.name] == 0:
        return {"name": name, "status": "failed", "output": "No answer was found."}
    answer = show.printable(less_marker(slot, record.answers.get(slot.name, "")))
    return {"name": name, "output": f"The autograder does not mark this.\n\n{answer}"}
