"""Text from a site, made harmless for a terminal, a log or a spreadsheet."""

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# These do not print, but they belong to ordinary text.
_HARMLESS = "\N{NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{ZERO WIDTH NON-JOINER}\N{ZERO WIDTH JOINER}"


def printable(text: str) -> str:
    r"""Spell out controls, line breaks and direction overrides.

    >>> print(printable("a\x1b[2Jb"))
    a\x1b[2Jb
    """
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in _HARMLESS else ascii(c)[1:-1] for c in text)


def spreadsheet_cell(value: object) -> str:
    """A CSV cell that no spreadsheet takes for a formula, whether it splits at "," or at ";"."""
    cell = printable("" if value is None else str(value))
    if ";" in cell:
        return ";".join(map(spreadsheet_cell, cell.split(";")))
    return f"'{cell}" if cell.lstrip(' "').startswith(_FORMULA_STARTS) else cell
