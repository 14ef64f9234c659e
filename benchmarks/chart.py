"""The bar chart in docs/internals/performance.md."""

from collections.abc import Mapping

_LABELS, _BARS, _ROW, _TOP = 170, 420, 32, 44
_FONT = 'font-family="sans-serif" font-size="14"'


def svg(seconds: Mapping[str, float]) -> str:
    height = _TOP + _ROW * len(seconds) + 8
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="680" height="{height}" {_FONT}>',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="26" font-weight="bold">CPU seconds for one run of the benchmark project</text>',
    ]
    for row, (name, value) in enumerate(seconds.items()):
        top, width = _TOP + _ROW * row, _BARS * value / max(seconds.values())
        colour = "#1a7f5a" if name.startswith("warm") else "#8a8f98"
        parts += [
            f'<text x="{_LABELS}" y="{top + 16}" text-anchor="end">{name}</text>',
            f'<rect x="{_LABELS + 10}" y="{top}" width="{width:.1f}" height="22" fill="{colour}"/>',
            f'<text x="{_LABELS + 18 + width:.1f}" y="{top + 16}">{value:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
