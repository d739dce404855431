"""Find the shortest explanation of a wrong output, and word it no more surely than it deserves.

A cause is stated as fact only if it is short, fits every case, and nothing else that we know of
fits as well. Otherwise it is put as a question.
"""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from . import fitting
from .exam import Exam
from .fitting import MISSING, OFFSET, SIGN, Factor, Fit
from .frozen import Case, Mistake, Output
from .model import Finding, Unjudged
from .trial import Observation

FOLLOWS = "This follows from the same mistake, which is charged only once."
# For an output that is not a term of a sum: by the factor, the mistake's name and its hint.
FACTORS = {
    "sign": ("sign", "Follow each minus sign of the formula through your code."),
    "times_N": ("sum_for_mean", "Is it a sum over the examples, where their mean is wanted?"),
    "over_N": ("divided_twice", "Should it be divided by N here? Has something done so already?"),
    "over_C": ("mean_over_classes", "Is it a mean over every entry, not over the examples alone?"),
    "C_for_N": ("wrong_count", "Which axis runs over the examples?"),
    "log2": ("log_base", "Is your log the natural one?"),
    "log10": ("log_base", "Is your log the natural one?"),
}


def fingerprints(exam: Exam, cases: list[Case], seen: list[Observation]) -> np.ndarray:
    """Return an array of shape (outputs, cases, fitting.WIDTH)."""
    pairs = list(zip(cases, seen, strict=True))
    return np.array(
        [
            [fitting.fingerprint(exam.read(*pair, name), bool(pair[1].crash)) for pair in pairs]
            for name in exam.task.outputs
        ]
    )


def causes(exam: Exam, name: str) -> list[Finding]:
    task, names, wrong = exam.task, list(exam.task.outputs), exam.wrong_answers
    at, cases, output = names.index(name), task.cases + task.spare, task.outputs[name]
    yours = fingerprints(exam, cases, exam.observed + list(map(exam.observe, task.spare)))
    ordinary = np.arange(len(cases)) < len(task.cases)
    finite = np.isfinite(yours).all(axis=2)
    if not finite[at, ordinary].all() or (yours[at, ordinary, 0] < 0).all():
        return []
    # The first row is the solution's, and each of the others an edit's or a pair of edits'.
    rows = fingerprints(exam, cases, [Observation(case.expected[0]) for case in cases])[None]
    mistakes: list[list[str]] = [[]]
    if wrong:
        rows = np.concatenate([rows, wrong.numbers.reshape(-1, *yours.shape)])
        mistakes += wrong.mistakes
    edits = np.array(list(map(len, mistakes)))

    # A spare case counts if the code copes with it. Where it does not, an edge case says so.
    coped = ordinary | ((yours[at, :, 0] == rows[0, at, :, 0]) & finite[at])
    for used in (coped, ordinary):
        sizes = [case.sizes for case, use in zip(cases, used, strict=True) if use]
        if fits := fitting.fits(yours[at, used], rows[:, at, used], edits, sizes, task.tolerance):
            break
    else:
        return []

    def also(fit: Fit) -> np.ndarray:
        """Say which outputs the fit's row gives just as the student's code does."""
        same = fitting.agree(yours[:, ordinary], rows[fit.row][:, ordinary], task.tolerance)
        return np.asarray(same.all(axis=1))

    def unspoiled(fit: Fit) -> np.ndarray:
        return np.asarray(fitting.agree(rows[0], rows[fit.row], task.tolerance).all(axis=1))

    def worded(fit: Fit) -> list[Finding]:
        named = [exam.word(one, Mistake(""), output) for one in mistakes[fit.row]]
        return named + _factors(exam, output, fit)

    def length(fit: Fit) -> tuple[int, bool, int]:
        """A known mistake says more than a bare factor, and one of them supposes less than two."""
        return fit.pieces, not fit.row, edits[fit.row]

    # Many mistakes crash on the same cases, so to be the cause, one must fit every output.
    if (yours[at, ordinary, 0] == fitting.CRASHED).any():
        fits = [fit for fit in fits if also(fit).all()]
    if not fits:
        return []
    every, shortest = fits, min(map(length, fits))
    fits = [fit for fit in fits if length(fit) == shortest]
    # The terms of a sum are often written apart, so a mistake may be in one and spare another.
    telling = ~also(Fit(0, (), 0)) | (not output.term)
    widest = max(also(fit)[telling].sum() for fit in fits)
    fits = [fit for fit in fits if also(fit)[telling].sum() == widest]
    best, *rest = sorted(fits, key=lambda fit: -also(fit).sum())
    exam.matched |= {fit.row - 1 for fit in fits if fit.row}

    found = worded(best)
    own = {one.mistake for one in found}
    others = [one.message for fit in rest for one in worded(fit) if one.mistake not in own]
    # The same cause should account for each other wrong output that it would spoil.
    paid, spoiled = _paid_for(exam, names[:at]), ~also(Fit(0, (), 0)) & ~unspoiled(best)
    wider = (fit for fit in every if set(mistakes[best.row]) <= set(mistakes[fit.row]))
    contradicted = not (output.term or own <= paid or any(also(f)[spoiled].all() for f in wider))
    if (
        others
        or (contradicted and not best.factors)
        or not used[coped].all()
        or (best.row and best.pieces > 2)
    ):
        found = [_as_question(exam, one, output, list(dict.fromkeys(others))[:2]) for one in found]

    # The same edit may leave an earlier output with no finite value to name it by.
    if best.row and (also(best) & ~finite[:, ordinary].all(axis=1))[:at].any():
        paid |= {exam.task.prefix + one for one in mistakes[best.row]}
    return [replace(one, hint=FOLLOWS, credit=1.0) if one.mistake in paid else one for one in found]


def _paid_for(exam: Exam, outputs: list[str]) -> set[str]:
    """Return the mistakes that these outputs were charged for. Work left undone is never waived."""
    paid = set()
    for name in outputs:
        with suppress(Unjudged):
            paid |= {one.mistake for one in exam.findings(name) if one.named}
    undone = {f"{output.term}_missing" for output in exam.task.outputs.values()} | {"constant"}
    return paid - {exam.task.prefix + name for name in undone}


def _factors(exam: Exam, output: Output, fit: Fit) -> list[Finding]:
    def word(name: str, factors: tuple[Factor, ...], hint: str, credit: float) -> Finding:
        words = ", and then ".join(factor.words for factor in factors)
        finding = exam.word(name, Mistake(f"{output.subject} is {words}.", hint, credit), output)
        if fit.row or factors[0] not in (SIGN, fit.factors[0]):
            return replace(finding, message=f"Once the above is allowed for: {finding.message}")
        if len(factors) < len(fit.factors) and factors[0] is not SIGN:
            return replace(finding, message=f"{finding.message[:-1]}, but for what follows.")
        return finding

    if fit.factors == (OFFSET,):
        return [word("offset", fit.factors, "What does the total start from?", 0)]
    if output.term:
        return [
            word(f"{output.term}_{one.name}", (one,), "", 0 if one is MISSING else 0.5)
            for one in fit.factors
        ]
    if fit.factors == (MISSING,):
        hint = "Does what you compute reach what you return?"
        return [exam.word("constant", Mistake(f"{output.subject} is all zeros.", hint), output)]
    if all(one.name in FACTORS for one in fit.factors):
        named = ((one, *FACTORS[one.name]) for one in fit.factors)
        return [word(name, (one,), hint, 0.5) for one, name, hint in named]
    hint = "Look at what you multiply and divide by, and read every size from a shape."
    return [word("scaled", fit.factors, hint, 0.3)]


def _as_question(exam: Exam, finding: Finding, output: Output, others: list[str]) -> Finding:
    message = f'{output.subject} is wrong. Could this be why: "{finding.message.rstrip(".")}"?'
    message += "".join(f' Or this: "{other.rstrip(".")}"?' for other in others)
    message = message.replace("{function}", exam.function)
    return replace(finding, message=message, certain=False)
