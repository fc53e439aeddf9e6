"""A body is also read in groups of eight bytes, to pass plain text quickly.

The first byte of a group is its lowest.
"""

ONES = 0x0101010101010101
HIGH_BITS = 0x8080808080808080


def first_of(places: int) -> int:
    """Counts the bytes below the lowest bit, by adding them up in the highest byte."""
    return ((places ^ places - 1) >> 8 & ONES) * ONES >> 56 & 7


def next_high(body: bytes, groups: memoryview, place: int, end: int) -> int:
    """The first byte beyond ASCII from `place` on, or `end`."""
    index, last = place >> 3, end >> 3
    if index < last:
        found = groups[index] & HIGH_BITS >> 8 * (place & 7) << 8 * (place & 7)
        while not found and index + 1 < last:
            index += 1
            found = groups[index] & HIGH_BITS
        place = 8 * index + (first_of(found) if found else 8)
    while place < end and body[place] < 128:
        place += 1
    return place
