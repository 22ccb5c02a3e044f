"""The Markdown tables, for the terminal and for the docs."""

import math

from .engines import MAX_STEAL
from .results import Measurement, judge, pooled
from .rows import Growth, Lead, Limit, Row, Target

LEGEND = "Each cell has juc's median, and then the best peer's median over juc's: above 1x, juc leads."


def format_number(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.1f}"


def format_time(nanos: float) -> str:
    return f"{format_number(nanos)} ns" if nanos < 1000 else f"{format_number(nanos / 1000)} µs"


def format_ratio(number: float) -> str:
    """Rounded down, so that a near miss never reads as the target."""
    digits = 2 if number < 10 else 1 if number < 100 else 0
    return f"{math.floor(number * 10**digits) / 10**digits:.{digits}f}x"


def format_cell(row: Row, target: Target, measurement: Measurement) -> str:
    verdict = judge(row, target, measurement)
    match target:
        case Limit(_, _, unit):
            return f"{format_number(verdict.value)} {unit}"
        case Growth():
            return f"{format_ratio(verdict.reached)} the time for 10x the size"
        case Lead():
            return f"{format_time(verdict.value)}, {format_ratio(verdict.reached)} {verdict.peer}"


def get_header(set_name: str) -> str:
    if set_name == "service":
        return "| Row | Load | CPU time | p50, or wall time | p99 | Target missed |\n|---|---|---|---|---|---|"
    return "| Row | Operation | Result | Target missed |\n|---|---|---|---|"


def format_row(set_name: str, row: Row, measurements: list[Measurement]) -> str:
    """Each run is judged alone. The medians are over all of them."""
    cells = [format_cell(row, target, pooled(measurements)) for target in row.targets]
    if set_name != "service":
        is_labelled = len(cells) > 1 and isinstance(row.targets[0], Lead)
        cells = ["; ".join(f"{target.metric} {cell}" if is_labelled else cell for target, cell in zip(row.targets, cells))]
    misses = {target.metric: sum(not judge(row, target, each).met for each in measurements) for target in row.targets}
    missed = [metric if len(measurements) == 1 else f"{metric} in {count} of {len(measurements)} runs"
              for metric, count in misses.items() if count > 0]
    return "| " + " | ".join([row.name, row.description, *cells, ", ".join(missed)]) + " |"


def describe_noise(measurements: list[Measurement]) -> str:
    steals = [sample["steal"] for measurement in measurements for samples in measurement.values() for sample in samples]
    noisy_count = sum(steal > MAX_STEAL for steal in steals)
    return f"{noisy_count} of {len(steals):,} samples had over {MAX_STEAL:.0%} steal time in every attempt."


def cache_line_text(trips: list[float]) -> str:
    return f"A cache line there and back took {format_number(min(trips))} to {format_number(max(trips))} ns."
