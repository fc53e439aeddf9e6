"""The share of wrong pages on each slice, as an SVG bar chart."""

_SERIES = {
    "stock Scrapy": "#c8372d",
    "best peer on the slice": "#dd9a1b",
    "scrapy-charset": "#2d8a62",
}
_LEFT, _WIDTH, _BAR, _TOP = 130, 520, 10, 56


def draw(errors: dict[str, dict[str, int]], cases: dict[str, int]) -> str:
    parts = [_text(_LEFT, 18, "Wrong pages (fewer is better)", 'font-weight="bold"')]
    for index, (name, colour) in enumerate(_SERIES.items()):
        x = _LEFT + 170 * index
        parts += (_bar(x, 30, 10, colour), _text(x + 15, 39, name))
    y = _TOP
    for name, wrong in errors.items():
        best_peer = min(count for who, count in wrong.items() if who != "ours")
        parts.append(_text(_LEFT - 8, y + 20, name, 'text-anchor="end"'))
        counts = (wrong["scrapy"], best_peer, wrong["ours"])
        for count, colour in zip(counts, _SERIES.values(), strict=True):
            share = count / cases[name]
            parts.append(_bar(_LEFT, y, max(_WIDTH * share, 0.5), colour))
            parts.append(_text(_LEFT + _WIDTH * share + 4, y + 9, f"{share:.1%}", 'font-size="10"'))
            y += _BAR + 1
        y += _BAR
    size = f'width="{_LEFT + _WIDTH + 60}" height="{y}"'
    font = 'font-family="sans-serif" font-size="12"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])


def _bar(x: float, y: float, width: float, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{_BAR}" fill="{colour}"/>'


def _text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y}" {style}>{content}</text>'
