"""The steps that a repair took."""

from scrapy_charset.provenance import Repair, Step

EXAMPLE_LEAD = 8
EXAMPLE_LENGTH = 40
BLOCK = 512


class RepairLog:
    """One entry for each kind of step, with its first example."""

    def __init__(self) -> None:
        self._spans: dict[tuple[Step, str, str], int] = {}
        self._examples: dict[tuple[Step, str, str], tuple[str, str]] = {}

    def note(
        self, step: Step, encoding: str, misread_as: str, spans: int, before: str, after: str
    ) -> None:
        key = (step, encoding, misread_as)
        self._spans[key] = self._spans.get(key, 0) + spans
        if key not in self._examples:
            self._examples[key] = first_difference(before, after)

    def add(self, repair: Repair) -> None:
        key = (repair.step, repair.encoding, repair.misread_as)
        self._spans[key] = self._spans.get(key, 0) + repair.spans
        self._examples.setdefault(key, (repair.before, repair.after))

    @property
    def repairs(self) -> tuple[Repair, ...]:
        return tuple([Repair(*key, n, *self._examples[key]) for key, n in self._spans.items()])


def first_difference(before: str, after: str) -> tuple[str, str]:
    """Both texts from a little before they part, without the markup around."""
    start = shared_length(before, after)
    shared = before[max(0, start - EXAMPLE_LEAD) : start].rpartition(">")[2]
    end = start + EXAMPLE_LENGTH
    return _example(shared, before[start:end]), _example(shared, after[start:end])


def _example(shared: str, own: str) -> str:
    return (shared + own.partition("<")[0]).strip(" \t\r\n")


def shared_length(one: str, other: str) -> int:
    """How many characters two texts have in common at their start."""
    size, start = min(len(one), len(other)), 0
    while start + BLOCK < size and one[start : start + BLOCK] == other[start : start + BLOCK]:
        start += BLOCK
    while start < size and one[start] == other[start]:
        start += 1
    return start
