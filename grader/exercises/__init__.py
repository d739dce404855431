"""How the cases are made. A module with a `make_cases(rng)` supplies the topic of its name."""

import hashlib
import importlib
import pkgutil
from functools import lru_cache
from typing import Any

import numpy as np

from cs231n.checks import wire

PUBLIC_SEED = "public"


@lru_cache(maxsize=4)
def cases_from(seed: str) -> dict[str, Any]:
    """Return every topic's cases. Seeds differ in the numbers that they give, never in kind."""
    cases = {}
    for topic in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f"{__name__}.{topic.name}")
        if hasattr(module, "make_cases"):
            digest = hashlib.sha256(f"{seed}/{topic.name}".encode()).digest()
            # RandomState's stream is frozen, so a seed gives the same cases under any numpy.
            rng = np.random.RandomState(np.frombuffer(digest, "<u4"))
            with np.errstate(all="ignore"):
                cases[topic.name] = wire.decode(wire.encode(module.make_cases(rng)))
    return cases
