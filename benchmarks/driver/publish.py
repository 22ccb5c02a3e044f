"""Writes saved runs into the performance page and its chart."""

import re
import sys
from pathlib import Path

from . import chart, tables
from .results import Measurement, Run, pooled
from .rows import LOADS, SETS, Row


def measured(rows: list[Row], runs: list[Run]) -> dict[Row, list[Measurement]]:
    found = {row: [run.rows[row.name] for run in runs if row.name in run.rows] for row in rows}
    return {row: measurements for row, measurements in found.items() if measurements}


def machine_text(runs: list[Run]) -> str:
    def distinct(items: list[str]) -> str:
        return "; ".join(dict.fromkeys(items))

    trips = tables.cache_line_text([trip for run in runs for trip in run.cache_line])
    return "\n".join([f"- Hardware: {runs[0].hardware}. {trips}",
                      f"- Noise: {tables.describe_noise([each for run in runs for each in run.rows.values()])}",
                      f"- Software: {distinct([version for run in runs for version in run.versions])}.",
                      f"- Commit: {distinct([run.commit for run in runs])}.",
                      f"- Commands: {distinct([f'`{run.command}`' for run in runs])}."])


def with_section(page: str, name: str, body: str) -> str:
    opening, closing = f"<!-- bench:{name} -->", f"<!-- /bench:{name} -->"
    page, count = re.subn(f"{opening}.*?{closing}", lambda _: f"{opening}\n\n{body}\n\n{closing}", page, flags=re.S)
    if count != 1:
        sys.exit(f"The page needs one {opening} and then one {closing}. Nothing was written.")
    return page


def publish(runs: list[Run], page_path: Path) -> None:
    """A set that no run measured keeps its table. The chart goes beside the page."""
    if len({run.hardware for run in runs}) > 1:
        sys.exit("The runs differ in hardware, so they cannot share a table.")
    page = with_section(page_path.read_text(), "machine", machine_text(runs))
    for name, rows in SETS.items():
        found = measured(rows, runs)
        if found and f"<!-- bench:{name} -->" in page:
            lines = [tables.format_row(name, row, measurements) for row, measurements in found.items()]
            page = with_section(page, name, "\n".join([tables.get_header(name), *lines]))
            if len(found) < len(rows):
                print(f"The table of {name} has only {len(found)} of its {len(rows)} rows.", file=sys.stderr)
    page_path.write_text(page)
    by_load = {rate: pooled([run.rows[name] for run in runs if name in run.rows]) for name, rate in LOADS.items()}
    if all(by_load.values()):
        page_path.with_suffix(".svg").write_text(chart.draw(by_load))
