"""Give each graded cell its automatic score, and note what a person's mark for it rests on."""

from dataclasses import replace

from .evidence import evidence
from .intake import Submission
from .pictures import readable
from .record import Record
from .rubric import Rubric

MAX_ANSWER = 20_000  # characters of a written answer that the feedback repeats


def scored(record: Record, submission: Submission, rubric: Rubric) -> Record:
    texts = {name: answer.text if answer else None for name, answer in submission.answers.items()}
    scores: dict[str, float | None] = {}
    for name, slot in rubric.graded.items():
        if result := record.results.get(name):
            scores[name] = None if result.held else result.score(slot.points or 0)
        else:  # a written answer, or one of nbgrader's task cells
            is_blank = slot.stub is not None and texts.get(name, "") == ""
            scores[name] = 0.0 if is_blank else None
    return replace(
        record,
        scores=scores,
        answers={name: readable(text or "", MAX_ANSWER) for name, text in texts.items()},
        evidence=evidence(submission, record.results, rubric),
    )
