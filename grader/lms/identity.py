"""Tell when two systems are speaking of the same person, and when that cannot be known."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

# Kinds of identifier, the most trusted first. `upload` is a name in a plain folder. Two more never
# tell people apart: `alias`, that name without words such as "hw1", and `hint`, a word in a name
# that may be an identifier.
KINDS = ("canvas", "moodle", "brightspace", "login", "email", "id", "sid", "upload")
# These numbers mean nothing outside their own system.
INTERNAL = ("moodle", "brightspace")


@dataclass(frozen=True)
class Person:
    """What one source says of someone. `keys` holds (kind, identifier) pairs."""

    first: str = ""
    last: str = ""
    keys: frozenset[tuple[str, str]] = frozenset()

    @property
    def name(self) -> str:
        return f"{self.first} {self.last}".strip()

    def key(self, *kinds: str) -> str:
        """An identifier of the first of these kinds that is known."""
        keys = sorted(self.keys)
        return next((value for wanted in kinds for kind, value in keys if kind == wanted), "")

    @cached_property
    def exact(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for kind, value in self.keys:
            found[kind].add(value if kind == "upload" else fold(value))
        return dict(found)

    @cached_property
    def loose(self) -> set[str]:
        """Identifiers that another source may hold under a different heading."""
        values = {fold(value) for kind, value in self.keys if kind not in INTERNAL}
        return values | {value.partition("@")[0] for value in values}

    @cached_property
    def spellings(self) -> set[str]:
        return spellings(self.name) | spellings(self.key("alias"))

    def differs(self, other: "Person", kinds: Iterable[str] = KINDS) -> bool:
        """Whether both have an identifier of one of these kinds, and not the same one."""
        mine, theirs = self.exact, other.exact
        return any(k in mine and k in theirs and mine[k].isdisjoint(theirs[k]) for k in kinds)

    def named_like(self, other: "Person") -> bool:
        """False only if both have a name and neither contains the other."""
        mine, theirs = spellings(self.name), spellings(other.name)
        return not (mine and theirs) or any(a in b or b in a for a in mine for b in theirs)


def person(name: str = "", **keys: str) -> Person:
    """Make a Person from "First Last" or "Last, First"."""
    name = " ".join(name.split())
    if "," in name:
        last, _, first = name.partition(",")
    else:
        first, _, last = name.rpartition(" ")
    return Person(first.strip(), last.strip(), frozenset(k for k in keys.items() if k[1]))


def fold(identifier: str) -> str:
    """Undo what spreadsheets do to an identifier: case, leading zeros, a trailing .0."""
    text = unicodedata.normalize("NFKC", identifier).casefold()
    return re.sub(r"^0*(\d+?)([.,]0+)?$", r"\1", text)


def spellings(name: str) -> set[str]:
    """A name without accents or punctuation, starting from each of its words."""
    text = unicodedata.normalize("NFKD", name).casefold()
    words = [re.sub(r"\W", "", word) for word in re.split(r"[\s,_.-]+", text)]
    return {"".join(words[i:] + words[:i]) for i in range(len(words))} - {""}


@dataclass(frozen=True)
class Matching:
    """The id of each person who is certain, and the candidates for each who is in doubt."""

    sure: dict[Person, str] = field(default_factory=dict)
    doubts: dict[Person, list[str]] = field(default_factory=dict)


def match(incoming: Iterable[Person], known: Mapping[str, Person]) -> Matching:
    """Match by identifier, then by identifier under any heading, then by name.

    A match counts only when it is unique in both directions.
    """
    index: dict[tuple[str, str], set[str]] = defaultdict(set)
    for id, one in known.items():
        for kind, values in (*one.exact.items(), ("loose", one.loose), ("name", one.spellings)):
            for value in values:
                index[kind, value].add(id)

    def having(kind: str, values: Iterable[str]) -> list[str]:
        return sorted({id for value in values for id in index.get((kind, value), ())})

    def by_identifier(one: Person) -> list[str]:
        for rank, kind in enumerate(KINDS):
            ids = having(kind, one.exact.get(kind, ()))
            ids = [id for id in ids if not one.differs(known[id], KINDS[:rank])]
            if kind == "moodle":  # a group's number may equal some participant's
                ids = [id for id in ids if one.named_like(known[id])]
            if ids:
                return ids
        return []

    def by_any_identifier(one: Person) -> list[str]:
        # A Canvas number, a hint or the start of an address may equal someone's id by chance.
        def whole(who: Person) -> set[str]:
            return {fold(v) for kind, v in who.keys if kind not in ("canvas", "hint", *INTERNAL)}

        return [
            id
            for id in having("loose", one.loose)
            if not one.differs(known[id], KINDS[:-1])
            and (whole(one) & whole(known[id]) or one.named_like(known[id]))
        ]

    def by_name(one: Person) -> list[str]:
        return [id for id in having("name", one.spellings) if not one.differs(known[id])]

    result = Matching()
    rest = list(dict.fromkeys(incoming))
    for find in (by_identifier, by_any_identifier, by_name):
        taken = set(result.sure.values())
        found = {one: find(one) for one in rest}
        free = {one: [id for id in ids if id not in taken] for one, ids in found.items()}
        # One student may appear twice with the same identifiers and a changed name.
        claimants = {(one.keys or one, id) for one, ids in free.items() for id in ids}
        claims = Counter(id for _, id in claimants)
        for one, ids in free.items():
            if len(ids) == 1 and claims[ids[0]] == 1:
                result.sure[one] = ids[0]
            elif ids:
                result.doubts[one] = ids
        rest = [one for one in rest if not free[one]]
    return result
