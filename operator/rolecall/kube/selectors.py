"""Label selectors, in both the form of a manifest and the form of a query."""

import re
from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

Operator = Literal["In", "NotIn", "Exists", "DoesNotExist"]
_TERM = re.compile(r"(?P<absent>!)?\s*(?P<key>[^\s=!<>(),]+)\s*(?:(?P<operator>==|!=|=|in\b|notin\b)(?P<values>.*))?")


class Requirement(NamedTuple):
    key: str
    operator: Operator
    values: tuple[str, ...] = ()

    def holds(self, labels: Mapping[str, str]) -> bool:
        found = labels.get(self.key) in self.values if self.operator.endswith("In") else self.key in labels
        return found == (self.operator in ("In", "Exists"))


def matches(requirements: Iterable[Requirement], labels: Mapping[str, str] | None) -> bool:
    return all(requirement.holds(labels or {}) for requirement in requirements)


def parse(query: str) -> tuple[Requirement, ...]:
    """A term that is not understood is left out, so the result selects too much rather than too little."""
    terms = (_TERM.fullmatch(term.strip()) for term in re.split(r",(?![^()]*\))", query))
    return tuple(_requirement(term) for term in terms if term)


def parse_strictly(query: str) -> tuple[Requirement, ...]:
    """For what a person has typed."""
    terms = parse(query)
    if (
        re.search(r"\s(not)?in\s+[^(\s]", query)
        or len(terms) != len(re.findall(r"(?:[^,(]|\(.*?\))+", query))
        or not all(
            re.fullmatch(r"[\w./-]+", term.key) and all(re.fullmatch(r"[\w.-]*", value) for value in term.values)
            for term in terms
        )
    ):
        raise ValueError(f"write it as for kubectl, such as shard=a or 'shard notin (a,b)', not {query!r}")
    return terms


def _requirement(term: re.Match[str]) -> Requirement:
    if not term["operator"]:
        return Requirement(term["key"], "DoesNotExist" if term["absent"] else "Exists")
    values = tuple(value.strip() for value in term["values"].strip(" ()").split(","))
    return Requirement(term["key"], "NotIn" if term["operator"] in ("!=", "notin") else "In", values)
