"""Weigh what each two works share by how few others have it, and keep the pairs that stand out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from scipy import sparse

from grader import fingerprints
from grader.course.folder import Course
from grader.course.record import Record
from grader.course.rubric import Rubric

from . import works
from .works import Work

# Sizes are in nodes of the syntax tree. A line of numpy, with its links, comes to about 20.
WORD = 4
MISTAKE = 40
SOME = 30  # less than this, shared in one part, is chance
ENOUGH = 100  # to list a pair
OBVIOUS = 0.5  # the weight of what the model solution has too, as honest work tends towards it
FEW = 4  # what no more than this many have is rare in a class of any size
CLOSE = 0.55  # the least share in common at which a part counts
TWINS = 0.85  # the share in common that makes two works all but the same

Sizes = dict[int, float]  # by fingerprint


@dataclass(frozen=True)
class Match:
    """One part that two works have in common."""

    part: str
    share: float  # of the shorter one's own writing
    evidence: float
    shared: set[int]
    rare: set[int]
    mistakes: list[str]


@dataclass(frozen=True)
class Pair:
    first: Work
    second: Work
    score: float  # at least 1
    matches: list[Match]  # the strongest first


@dataclass(frozen=True)
class Comparison:
    pairs: list[Pair]  # the most alike first
    crowd: list[str]  # students whose code is all but the same as too many others' to list
    unread: list[str]  # what was left out, and why


class Part:
    """One module or question, across all the works. Each matrix has a row for each work."""

    def __init__(self, name: str, sizes: list[Sizes]) -> None:
        self.name = name
        keys = np.fromiter(chain.from_iterable(sizes), np.int64)
        self.keys, columns = np.unique(keys, return_inverse=True)
        self.sizes = np.zeros(len(self.keys), np.float32)
        self.sizes[columns] = np.fromiter(chain.from_iterable(map(dict.values, sizes)), np.float32)
        starts = np.cumsum([0, *map(len, sizes)])
        self.has = sparse.csr_array(
            (np.ones(len(keys), np.float32), columns, starts), (len(sizes), len(self.keys))
        )
        self.weights = self.sizes  # less for what is common, once that is known

    def overlap(self, weights: np.ndarray) -> np.ndarray:
        """Return the weight that each two works share. The diagonal has each work's own."""
        # Sparse products are quick for what few have, and dense ones for what many have.
        many = self.has.sum(axis=0) > self.has.shape[0] / 20
        rare, common = (np.flatnonzero((weights > 0) & kind) for kind in (~many, many))
        thin, thick = self.has[:, rare], self.has[:, common].toarray()
        return ((thin * weights[rare]) @ thin.T).toarray() + (thick * weights[common]) @ thick.T

    def match(self, pair: tuple[int, int], everyone: Sequence[Work], evidence: float) -> Match:
        rows = (self.has.indices[self.has.indptr[at] : self.has.indptr[at + 1]] for at in pair)
        first, second = rows
        both = np.intersect1d(first, second, assume_unique=True)
        shorter = min(self.sizes[first].sum(), self.sizes[second].sum())
        rare = set(self.keys[both[self.weights[both] > 0]].tolist())
        made = everyone[pair[0]].mistakes.get(self.name, {})
        return Match(
            self.name,
            float(self.sizes[both].sum() / (shorter or 1)),
            evidence,
            set(self.keys[both].tolist()),
            rare,
            list(dict.fromkeys(said for key, said in made.items() if hash(key) in rare)),
        )


def compare(
    course: Course, rubric: Rubric, records: Mapping[str, Record], against: Iterable[Path] = ()
) -> Comparison:
    """Compare the class with itself and with outside work. The `records` must be up to date."""
    unread: list[str] = []
    outside = [one for place in against for one in works.outside(place, course, rubric, unread)]
    everyone = [*works.of_class(course, rubric, records, unread), *outside]
    return Comparison(*_pairs(everyone, rubric) if everyone[1:] else ([], []), unread)


def _pairs(everyone: Sequence[Work], rubric: Rubric) -> tuple[list[Pair], list[str]]:
    count, in_class = len(everyone), sum(not work.outside for work in everyone)  # those are first
    many = max(FEW + 1, count / 25)  # what this many have counts for nothing
    # Code has few spellings, so it tells less that no one else chose one if there are few to ask.
    telling = float(np.interp(count, [10, 100, 300], [0.5, 1, 1.5]))

    parts: dict[str, Part] = {}
    evidence: dict[str, dict[tuple[int, int], float]] = {}
    all_code = np.zeros((count, count), np.float32)
    for name, sizes, model in _measured(everyone, rubric):
        part = parts[name] = Part(name, sizes)
        shared = part.overlap(part.sizes)
        if is_code := name.endswith(".py"):
            all_code += shared
        # A ring of copies has one author between them, so what it shares is still rare.
        likeness = _likeness(shared)
        usual = _twins_are_usual(likeness[:in_class, :in_class])
        authors = (1 / _rings(likeness, usual).sum(axis=1)) @ part.has
        rarity = np.clip((many - authors) / (many - FEW), 0, 1).round(3)
        part.weights = part.sizes * rarity * np.where(np.isin(part.keys, model), OBVIOUS, 1)
        rare = part.overlap(part.weights.astype(np.float32))
        evidence[name] = _evidence(shared, rare, ENOUGH / telling if is_code else ENOUGH)
        # If this part alone would pair off much of the class, it has only a few answers.
        paired = set(chain.from_iterable(evidence[name]))
        if usual and len(paired) > max(2 * FEW, count / 5):
            evidence[name] = {pair: min(one, 0.35) for pair, one in evidence[name].items()}

    likeness = _likeness(all_code)
    # Every line may be usual and the whole still be one that no two would arrive at by chance.
    rings = _rings(likeness, _twins_are_usual(likeness[:in_class, :in_class]))
    whole = {(a, b) for a, b in np.argwhere(np.triu(rings, 1)).tolist()}
    pairs = []
    for a, b in sorted(whole.union(*evidence.values())):
        found = {name: one[a, b] for name, one in evidence.items() if (a, b) in one}
        score = sum(found.values()) + ((a, b) in whole)
        if score >= 1 and a < in_class:
            names = found.keys() | (works.modules(rubric) if (a, b) in whole else ())
            matches = [parts[name].match((a, b), everyone, found.get(name, 0)) for name in names]
            matches.sort(key=lambda match: (-match.evidence, match.part))
            matches = [match for match in matches if match.share >= CLOSE]
            pairs.append(Pair(everyone[a], everyone[b], round(score, 2), matches))
    listed = {id(work) for pair in pairs for work in (pair.first, pair.second)}
    crowded = np.flatnonzero((likeness[:in_class] >= TWINS).sum(axis=1) >= FEW).tolist()
    crowd = [everyone[at] for at in crowded if id(everyone[at]) not in listed]
    return (
        sorted(pairs, key=lambda pair: -pair.score),
        [student for work in crowd for student in work.owners],
    )


def _evidence(shared: np.ndarray, rare: np.ndarray, enough: float) -> dict[tuple[int, int], float]:
    """Return, for the pairs that are close in one part, how far that goes towards listing them."""
    a, b = np.nonzero(np.triu(rare >= SOME, 1))
    close = np.minimum(*(one[a, b] / np.minimum(one[a, a], one[b, b]) for one in (shared, rare)))
    # A copy shares nearly everything; two people who had the same idea share a good deal.
    weights = rare[a, b] / enough * close**3
    return {(int(a[at]), int(b[at])): float(weights[at]) for at in np.flatnonzero(close >= CLOSE)}


def _likeness(shared: np.ndarray) -> np.ndarray:
    """Return the share that each two have in common. Among short works it is always low."""
    own = shared.diagonal()
    smaller, larger = np.minimum.outer(own, own), np.maximum.outer(own, own)
    likeness = shared / np.maximum(np.maximum(smaller, 0.8 * larger), ENOUGH)
    np.fill_diagonal(likeness, 0)
    return likeness


def _twins_are_usual(likeness: np.ndarray) -> bool:
    """Say whether most of those who wrote anything have a twin, or nearly."""
    nearest = likeness.max(axis=1, initial=0)
    return bool(np.sum(nearest > TWINS - 0.1) > max(FEW + 2, 0.6 * np.sum(nearest > 0)))


def _rings(likeness: np.ndarray, twins_are_usual: bool) -> np.ndarray:
    """Return which works are twins, where that cannot be put down to the task having one answer."""
    twins = likeness >= (0.98 if twins_are_usual else TWINS)
    others = twins.sum(axis=1)
    in_ring = others < max(12, len(twins) / 20)
    if twins_are_usual:  # three or more that are the very same may still be an exception
        in_ring &= (others > 1) & (np.sum(others > 1) <= len(twins) / 10)
    twins &= np.outer(in_ring, in_ring)
    return twins | np.eye(len(twins), dtype=bool)


def _measured(
    everyone: Sequence[Work], rubric: Rubric
) -> Iterable[tuple[str, list[Sizes], list[int]]]:
    """Yield each part's name, every work's own fingerprints in it, and the model solution's."""
    given_code, given_prose = given(rubric)
    for name in works.modules(rubric):
        model = fingerprints.steps(fingerprints.as_text(rubric.catalogue.solutions.get(name, b"")))
        sizes = [_of_module(work, name, given_code) for work in everyone]
        yield name, sizes, list(fingerprints.of_code(model, given_code))
    for name in works.questions(rubric):
        runs = (set(fingerprints.of_prose(work.parts.get(name, ""))) for work in everyone)
        yield name, [dict.fromkeys(own - given_prose, WORD) for own in runs], []


def _of_module(work: Work, path: str, given_code: set[int]) -> Sizes:
    source = work.parts.get(path, "")
    steps = work.stored.get(fingerprints.checksum(source)) or fingerprints.steps(source)
    mistakes = dict.fromkeys(map(hash, work.mistakes.get(path, ())), MISTAKE)
    return fingerprints.of_code(steps, given_code) | mistakes


def given(rubric: Rubric) -> tuple[set[int], set[int]]:
    """Return the fingerprints of the code and of the prose that everyone was handed."""
    cells = [cell for notebook in rubric.edition.released.values() for cell in notebook.cells]
    stubs = (rubric.handed_out.get(path, b"") for path in works.modules(rubric))
    sources = list(map(fingerprints.as_text, stubs))
    for cell in cells:
        # A cell of code is read as a function's body, and so is code that a lesson quotes.
        for code in [cell.source] if cell.cell_type == "code" else cell.source.split("`")[1::2]:
            sources.append("def cell():\n " + code.removeprefix("python").replace("\n", "\n "))
    code = {key for source in sources for key in fingerprints.shapes(source)}
    return code, {key for cell in cells for key in fingerprints.of_prose(cell.source)}
