"""Replace some stretches of a text, and keep every other character."""

from collections.abc import Iterable
from typing import AnyStr


def edited(text: AnyStr, edits: Iterable[tuple[int, int, AnyStr]]) -> AnyStr:
    """Each edit is a start, an end and what stands there instead. They are in order.

    >>> edited("one two", [(0, 1, "O"), (4, 7, "2")])
    'One 2'
    """
    pieces: list[AnyStr] = []
    copied = 0
    for start, end, new in edits:
        pieces.extend((text[copied:start], new))
        copied = end
    pieces.append(text[copied:])
    return text[:0].join(pieces)
