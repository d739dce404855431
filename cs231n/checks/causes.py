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


class Evidence:
    """The fingerprints of the student's outputs, beside those of every answer that we know."""

    def __init__(self, exam: Exam, name: str) -> None:
        task, wrong = exam.task, exam.wrong_answers
        self.at, self.tolerance = list(task.outputs).index(name), task.tolerance
        self.cases = cases = task.cases + task.spare
        self.ordinary = np.arange(len(cases)) < len(task.cases)
        self.yours = fingerprints(exam, cases, exam.observed + list(map(exam.observe, task.spare)))
        self.finite = np.isfinite(self.yours).all(axis=2)
        # The first row is the solution's, and each of the others an edit's or a pair of edits'.
        self.rows = fingerprints(exam, cases, [Observation(one.expected[0]) for one in cases])[None]
        self.mistakes: list[list[str]] = [[]]
        if wrong:
            self.rows = np.concatenate([self.rows, wrong.numbers.reshape(-1, *self.yours.shape)])
            self.mistakes += wrong.mistakes

    def fits(self) -> tuple[list[Fit], bool]:
        """Return the explanations of this output, and whether they hold on the spare cases too."""
        yours, rows, ordinary = self.yours[self.at], self.rows[:, self.at], self.ordinary
        if not self.finite[self.at, ordinary].all() or (yours[ordinary, 0] < 0).all():
            return [], False
        edits = np.array(list(map(len, self.mistakes)))
        # A spare case counts if the code copes with it. Where it does not, an edge case says so.
        coped = ordinary | ((yours[:, 0] == rows[0, :, 0]) & self.finite[self.at])
        for used in (coped, ordinary):
            sizes = [case.sizes for case, use in zip(self.cases, used, strict=True) if use]
            if fits := fitting.fits(yours[used], rows[:, used], edits, sizes, self.tolerance):
                break
        # Many mistakes crash on the same cases, so to be the cause, one must fit every output.
        if (yours[ordinary, 0] == fitting.CRASHED).any():
            fits = [fit for fit in fits if self.shared(fit.row).all()]
        return fits, bool(used[coped].all())

    def shared(self, row: int) -> np.ndarray:
        """Say which outputs this row gives just as the student's code does."""
        yours, known = self.yours[:, self.ordinary], self.rows[row][:, self.ordinary]
        return np.asarray(fitting.agree(yours, known, self.tolerance).all(axis=1))

    def likeliest(self, fits: list[Fit], output: Output) -> list[Fit]:
        """Return the shortest fits that explain the most other outputs, the best first."""
        # The terms of a sum are often written apart, so a mistake may be in one and spare another.
        telling = ~self.shared(0) | (not output.term)

        def rank(fit: Fit) -> tuple[int, bool, int, int]:
            # A known mistake says more than a bare factor, and one supposes less than two.
            explained = self.shared(fit.row)[telling].sum()
            return fit.pieces, not fit.row, len(self.mistakes[fit.row]), -explained

        least = min(map(rank, fits))
        tied = (fit for fit in fits if rank(fit) == least)
        return sorted(tied, key=lambda fit: -self.shared(fit.row).sum())

    def contradicts(self, best: Fit, fits: list[Fit]) -> bool:
        """Say whether another output, which this cause would spoil, is wrong in some other way."""
        spared = fitting.agree(self.rows[0], self.rows[best.row], self.tolerance).all(axis=1)
        spoiled = ~self.shared(0) & ~spared
        wider = (fit for fit in fits if {*self.mistakes[best.row]} <= {*self.mistakes[fit.row]})
        return not any(self.shared(fit.row)[spoiled].all() for fit in wider)

    def hides_earlier(self, row: int) -> bool:
        """Say whether the same edit leaves an earlier output with no finite value to name it by."""
        unusable = ~self.finite[:, self.ordinary].all(axis=1)
        return bool((self.shared(row) & unusable)[: self.at].any())


def causes(exam: Exam, name: str) -> list[Finding]:
    evidence, output = Evidence(exam, name), exam.task.outputs[name]
    fits, on_every_case = evidence.fits()
    if not fits:
        return []

    def worded(fit: Fit) -> list[Finding]:
        named = [exam.word(one, Mistake(""), output) for one in evidence.mistakes[fit.row]]
        return named + _factors(exam, output, fit)

    best, *rest = tied = evidence.likeliest(fits, output)
    exam.matched |= {fit.row - 1 for fit in tied if fit.row}
    found = worded(best)
    own = {one.mistake for one in found}
    others = [one.message for fit in rest for one in worded(fit) if one.mistake not in own]
    paid = _paid_for(exam, list(exam.task.outputs)[: evidence.at])
    stands_alone = output.term or own <= paid or best.factors
    contradicted = not stands_alone and evidence.contradicts(best, fits)
    if others or contradicted or not on_every_case or (best.row and best.pieces > 2):
        found = [_as_question(exam, one, output, list(dict.fromkeys(others))[:2]) for one in found]
    if evidence.hides_earlier(best.row):
        paid |= {exam.task.prefix + one for one in evidence.mistakes[best.row]}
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
