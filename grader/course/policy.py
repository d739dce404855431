"""The course's choices, which an instructor sets in nbgrader_config.py."""

import re
from dataclasses import fields
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from traitlets import Bool, Dict, Float, List, TraitError, Unicode, validate
from traitlets.config import Configurable

from grader.sandbox import Limits


class Policy(Configurable):
    """nbgrader_config.py, as `grader init` writes it, explains each setting."""

    course_name = Unicode(config=True)
    hand_in = Unicode(config=True)
    points = Dict(Float(min=0), config=True)
    accuracy_scale = List(Float(min=0, max=1), config=True)
    accuracy_scales = Dict(List(Float(min=0, max=1)), Unicode(), config=True)
    due_date = Unicode(config=True)
    extensions = Dict(Float(min=0), Unicode(), config=True)
    late_penalty_per_day = Float(0, min=0, max=1, config=True)
    limits = Dict(config=True)
    all_cells = Bool(False, config=True)
    data = Unicode(config=True)

    @property
    def due(self) -> datetime | None:
        """The last moment that is on time. It has a zone only if `due_date` gives one."""
        return _last_moment(self.due_date) if self.due_date else None

    @validate("accuracy_scale", "accuracy_scales")
    def _rises(self, proposal: Any) -> Any:
        given = proposal.value
        for scale in given.values() if isinstance(given, dict) else filter(None, [given]):
            if len(scale) != 2 or scale[0] >= scale[1]:
                raise TraitError(f"{proposal.trait.name} takes pairs of (lower, higher).")
        return given

    @validate("points", "extensions")
    def _in_reason(self, proposal: Any) -> dict[str, float]:
        if not all(value < 10_000 for value in proposal.value.values()):
            raise TraitError(f"{proposal.trait.name} must be numbers below 10,000.")
        return proposal.value

    @validate("due_date")
    def _is_a_date(self, proposal: Any) -> str:
        try:
            if proposal.value:
                _last_moment(proposal.value)
        except (ValueError, KeyError, OSError):
            example = "2027-02-01 23:59 America/Los_Angeles"
            raise TraitError(f"due_date is {proposal.value!r}; write it like {example}.") from None
        return proposal.value

    @validate("limits")
    def _are_limits(self, proposal: Any) -> dict[str, float]:
        known = [field.name for field in fields(Limits)]
        if unknown := sorted(set(proposal.value) - set(known)):
            raise TraitError(f"There is no limit {unknown[0]!r}; there are {', '.join(known)}.")
        return proposal.value


def _last_moment(text: str) -> datetime:
    """A date alone includes all of its day, and 23:59 all of its minute."""
    text, zone = text.strip(), None
    if named := re.fullmatch(r"(.+?) +([A-Z][\w/+-]{2,})", text):
        text, zone = named[1], ZoneInfo(named[2])
    if len(text) <= len("2027-02-01"):
        moment = datetime.combine(date.fromisoformat(text), time.max)
    else:
        moment = datetime.fromisoformat(text)
        if moment.second == 0:
            moment += timedelta(minutes=1, microseconds=-1)
    return moment.replace(tzinfo=moment.tzinfo or zone)
