"""Draws CPU time and latency against load, as SVG."""

import math
from xml.sax.saxutils import escape

from .results import Measurement, medians

PANEL_WIDTH, PLOT_LEFT, PLOT_WIDTH, TOP, BOTTOM, HEIGHT = 300, 52, 226, 64, 264, 312
TEXT_COLOUR, GRID_COLOUR, JUC_COLOUR = "#1f2328", "#d0d7de", "#0969da"
PEER_COLOURS = ("#d1570d", "#e0a030", "#1a7f37", "#6fbf73", "#8250df", "#bf8ae0", "#6e7781")
PANELS = {"cpu": "CPU time per task, µs", "p50": "Median latency, µs", "p99": "99th percentile latency, µs"}


def draw_text(x: float, y: float, text: str, anchor: str = "middle", colour: str = TEXT_COLOUR) -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'


def draw_line(points: list[tuple[float, float]], colour: str, width: float) -> str:
    coordinates = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    return f'<polyline points="{coordinates}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def get_log_fraction(value: float, low: float, high: float) -> float:
    return math.log(value / low) / math.log(high / low)


def draw_panel(left: float, metric: str, by_load: dict[int, Measurement], colours: dict[str, str]) -> list[str]:
    """Both axes are logarithmic."""
    micros = {engine: [medians(measurement, metric)[engine] / 1000 for measurement in by_load.values()] for engine in colours}
    values = [value for series in micros.values() for value in series]
    steps = [digit * 10.0**power for power in range(-3, 7) for digit in (1, 2, 5)]
    low, high = max(step for step in steps if step <= min(values)), min(step for step in steps if step > max(values))
    xs = [left + PLOT_WIDTH * get_log_fraction(rate, min(by_load), max(by_load)) for rate in by_load]

    def get_y(value: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * get_log_fraction(value, low, high)

    parts = [draw_text(left + PLOT_WIDTH / 2, TOP - 18, PANELS[metric]),
             draw_text(left + PLOT_WIDTH / 2, BOTTOM + 32, "Tasks a second"),
             *(draw_text(x, BOTTOM + 14, f"{rate // 1000}k") for x, rate in zip(xs, by_load))]
    for tick in (step for step in steps if low <= step <= high):
        parts += [draw_line([(left, get_y(tick)), (left + PLOT_WIDTH, get_y(tick))], GRID_COLOUR, 1),
                  draw_text(left - 6, get_y(tick), f"{tick:,g}", "end")]
    return parts + [draw_line(list(zip(xs, map(get_y, micros[engine]))), colour, 3 if engine == "juc" else 1.5)
                    for engine, colour in reversed(colours.items())]


def draw(by_load: dict[int, Measurement]) -> str:
    """It has a background of its own, since an image cannot tell whether its page is light or dark."""
    peers = sorted(set.intersection(*map(set, by_load.values())) - {"juc"})
    colours = {"juc": JUC_COLOUR, **dict(zip(peers, PEER_COLOURS))}
    width = PANEL_WIDTH * len(PANELS)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{HEIGHT}" '
             f'viewBox="0 0 {width} {HEIGHT}" font-family="sans-serif" font-size="12" role="img">',
             "<title>CPU time and latency against load. Lower is better.</title>",
             '<rect width="100%" height="100%" rx="6" fill="#fff"/>']
    for index, (engine, colour) in enumerate(colours.items()):
        x = PLOT_LEFT + index * (width - PLOT_LEFT) / len(colours)
        parts += [draw_line([(x, 18), (x + 16, 18)], colour, 3), draw_text(x + 20, 18, engine, "start")]
    for index, metric in enumerate(PANELS):
        parts += draw_panel(index * PANEL_WIDTH + PLOT_LEFT, metric, by_load, colours)
    return "\n".join([*parts, "</svg>\n"])
