"""Work out where the marks of the report's charts go. The templates draw them."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from cs231n.checks.tuning import Outcome
from grader.course.standings import Entry
from grader.people import Student

BINS = 10
PLOTTED = "learning_rate", "reg", "weight_scale"  # whichever of these a model has
MOST_TICKS = 6
# Powers of ten. A setting beyond these is drawn at the edge, so that it does not squash the rest.
POWERS = -12, 9


@dataclass(frozen=True)
class Bar:
    low: float
    high: float
    count: int


@dataclass(frozen=True)
class Dot:
    """Everyone who chose the same settings. `x` and `y` run from 0 to 1."""

    x: float
    y: float
    outcome: Outcome
    students: list[Student]


@dataclass(frozen=True)
class Scatter:
    setting: str
    dots: list[Dot]
    across: list[tuple[float, str]]  # the ticks: each one's place and label
    up: list[tuple[float, str]]
    scale: tuple[float, float]  # the heights at which the points begin, and are full


@dataclass(frozen=True)
class Tuning:
    """How the class tuned one model."""

    scale: Sequence[float]  # the accuracies at which the points begin, and are full
    count: int
    median: float
    best: float
    scatters: list[Scatter]


def histogram(scores: Sequence[float], most: float) -> list[Bar]:
    """Full marks, and any extra credit, count in the top bar."""
    counts = Counter(min(int(BINS * score / (most or 1)), BINS - 1) for score in scores)
    return [Bar(most * at / BINS, most * (at + 1) / BINS, counts[at]) for at in range(BINS)]


def tuning(entries: Sequence[Entry], exercise: str) -> Tuning | None:
    """Plot one model's accuracy against its settings, if it was trained for anyone."""
    runs = [
        (entry.record.tuned[exercise], entry.standing.student)
        for entry in entries
        if entry.record and exercise in entry.record.tuned
    ]
    if not runs:
        return None
    chosen: dict[Outcome, list[Student]] = defaultdict(list)
    for outcome, student in runs:
        chosen[outcome].append(student)
    scale, accuracies = runs[0][0].scale, [outcome.accuracy for outcome, _ in runs]
    plotted = [name for name in PLOTTED if all(name in outcome.settings for outcome in chosen)]
    scatters = [_scatter(name, chosen, scale) for name in plotted]
    return Tuning(scale, len(runs), statistics.median(accuracies), max(accuracies), scatters)


def _scatter(setting: str, chosen: dict[Outcome, list[Student]], scale: Sequence[float]) -> Scatter:
    across, places = _log_axis([outcome.settings[setting] for outcome in chosen])
    accuracies = [outcome.accuracy for outcome in chosen] + list(scale)
    # In twentieths. Runs far below the scale lie on the bottom line, for the same reason as POWERS.
    lowest, high = math.floor(min(accuracies) * 20), min(math.floor(max(accuracies) * 20) + 1, 20)
    low = min(max(lowest, math.floor(scale[0] * 20) - 1), high - 1)

    def height(accuracy: float) -> float:
        return max(accuracy * 20 - low, 0) / (high - low)

    dots = [
        Dot(x, height(outcome.accuracy), outcome, students)
        for x, (outcome, students) in zip(places, chosen.items(), strict=True)
    ]
    dots.sort(key=lambda dot: -len(dot.students))  # small ones on top
    up = [(height(step / 20), f"{step / 20:.2f}") for step in _ticks(low, high)]
    if lowest < low:
        up[0] = 0, f"≤{up[0][1]}"
    return Scatter(setting, dots, across, up, (height(scale[0]), height(scale[1])))


def _log_axis(values: list[float]) -> tuple[list[tuple[float, str]], list[float]]:
    """Return the ticks and each value's place. Zero has no logarithm, so it gets a tick apart."""
    powers = {one: min(max(math.log10(one), POWERS[0]), POWERS[1]) for one in values if one > 0}
    low = math.floor(min(powers.values(), default=0))
    high = max(math.ceil(max(powers.values(), default=0)), low + 1)
    gap = 0.14 if min(values) <= 0 else 0

    def place(power: float) -> float:
        return gap + (1 - gap) * (power - low) / (high - low)

    ticks = [(0.0, "0")] * bool(gap) + [(place(at), f"1e{at}") for at in _ticks(low, high)]
    return ticks, [place(powers[one]) if one in powers else 0.0 for one in values]


def _ticks(low: int, high: int) -> range:
    return range(low, high + 1, math.ceil((high - low) / MOST_TICKS))
