"""The share of wrong pages on each slice, as an SVG bar chart."""

_SERIES = {
    "stock Scrapy": "#c8372d",
    "best peer on the slice": "#dd9a1b",
    "scrapy-charset": "#2d8a62",
}
_LEFT, _WIDTH, _BAR, _TOP = 130, 520, 10, 56


def draw(errors: dict[str, dict[str, int]], cases: dict[str, int]) -> str:
    parts = [
        f'<text x="{_LEFT}" y="18" font-weight="bold" font-size="14">Wrong pages (fewer is better)</text>'
    ]
    for index, (name, colour) in enumerate(_SERIES.items()):
        x = _LEFT + 170 * index
        parts.append(
            f'<rect x="{x}" y="30" width="10" height="10" fill="{colour}"/><text x="{x + 15}" y="39">{name}</text>'
        )
    y = _TOP
    for name, wrong in errors.items():
        best_peer = min(count for who, count in wrong.items() if who != "ours")
        parts.append(f'<text x="{_LEFT - 8}" y="{y + 20}" text-anchor="end">{name}</text>')
        for count, colour in zip(
            (wrong["scrapy"], best_peer, wrong["ours"]), _SERIES.values(), strict=True
        ):
            share = count / cases[name]
            parts.append(
                f'<rect x="{_LEFT}" y="{y}" width="{max(_WIDTH * share, 0.5):.1f}" height="{_BAR}" fill="{colour}"/>'
                f'<text x="{_LEFT + _WIDTH * share + 4:.1f}" y="{y + 9}" font-size="10">{share:.1%}</text>'
            )
            y += _BAR + 1
        y += _BAR
    size = f'width="{_LEFT + _WIDTH + 60}" height="{y}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    )
    return "\n".join([opening, f'<rect {size} fill="white"/>', *parts, "</svg>\n"])
