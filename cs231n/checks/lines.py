"""Give findings the line where the mistake is. A line never changes a verdict or a score."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from . import crashes
from .exam import Exam
from .frozen import INPUTS, LOOPS, tagged
from .model import Finding, Unjudged, faults
from .trial import Runner

# Of CPU time, for each function. A line matters most where no cause could be named.
SECONDS, SECONDS_IF_NAMED = 0.6, 0.35
SEARCH = f"{__package__}.searching:search"


def located(exam: Exam, aspect: str, searcher: Runner | None) -> list[Finding]:
    """Return the findings on an aspect, with their lines."""
    found = exam.findings(aspect)
    if not (searcher and faults(found)):
        return found
    if (exam.key, "lines") not in exam.trial.exams:
        exam.trial.exams[exam.key, "lines"] = _search(exam, searcher)
    match exam.trial.exams[exam.key, "lines"]:
        case {"value": {"places": dict(places), "right_until": until}}:
            own = places.get(aspect) if isinstance(places.get(aspect), dict) else {}
            found = [crashes.located(one, own.get(one.mistake)) for one in found]  # type: ignore[union-attr]
            if isinstance(until, int):
                note = f"Line {until} still gives the right numbers."
                return [
                    one if one.line or one.named else replace(one, hint=f"{note} {one.hint}")
                    for one in found
                ]
    return found


def _search(exam: Exam, searcher: Runner) -> Any:
    goals, right, seconds = {}, [], SECONDS_IF_NAMED
    for aspect in exam.aspects:
        with suppress(Unjudged):
            found = faults(exam.findings(aspect))
            right += [aspect] * (not found)
            # An overflow's line will do for an omission, such as that of a shift.
            wanted = [one for one in found if not (one.line and _is_omission(exam, one))]
            wanted = [one for one in wanted if one.kind != "loops"]
            if wanted and aspect not in (INPUTS, LOOPS):
                seconds = seconds if all(one.named for one in wanted) else SECONDS
                goals[aspect] = {one.mistake: _is_omission(exam, one) for one in wanted}
    if not goals or exam.answered:  # with a faulty helper, no edit here could make it right
        return None
    # Only an output with two mistakes needs the wrong answers, to tell which of them is left.
    several = any(len(goals.get(name, ())) > 1 for name in exam.task.outputs)
    wrong = exam.wrong_answers if several else None
    task = replace(exam.task, helper_calls=[], wrong=wrong or "")
    return searcher(SEARCH, [exam.key, tagged(task), goals, right, seconds])


def _is_omission(exam: Exam, finding: Finding) -> bool:
    name = finding.mistake.removeprefix(exam.task.prefix)
    undone = (f"{output.term}_missing" for output in exam.task.outputs.values())
    return name in undone or (name in exam.task.mistakes and exam.task.mistakes[name].omission)
