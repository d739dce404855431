"""Give each graded cell its automatic score, and note what a person's mark for it rests on.

A mark survives a regrade while its evidence is the same. So these digests are part of the course's
format: a change to them would reopen every mark.
"""

from dataclasses import replace

from .intake import Submission
from .pictures import readable
from .record import Record
from .rubric import Rubric, digest

MAX_ANSWER = 20_000  # characters of a written answer that the feedback repeats


def scored(record: Record, submission: Submission, rubric: Rubric) -> Record:
    texts = {name: answer.text if answer else None for name, answer in submission.answers.items()}
    words = {name: text and text.split() for name, text in texts.items()}
    in_code = [slot.name for slot in rubric.edition.assignment.slots if slot.kind == "code"]
    all_code = digest(submission.modules, [words[name] for name in in_code if words.get(name)])

    scores: dict[str, float | None] = {}
    evidence, answers = {}, {}
    for name, slot in rubric.graded.items():
        if result := record.results.get(name):
            scores[name] = None if result.held else result.score(slot.points or 0)
            evidence[name] = all_code
            if slot.exercise and (path := rubric.catalogue.path_of(slot.exercise)):
                evidence[name] = digest(submission.modules.get(path, b"").splitlines())
        elif slot.stub is not None:
            text = texts.get(name, "")
            scores[name] = 0.0 if text == "" else None
            evidence[name], answers[name] = (
                digest(words.get(name), *submission.pictures(rubric, name)),
                readable(text or "", MAX_ANSWER),
            )
        else:  # one of nbgrader's task cells, which is marked on the work as a whole
            scores[name], evidence[name] = None, digest(submission.modules, words)
    return replace(record, scores=scores, evidence=evidence, answers=answers)
