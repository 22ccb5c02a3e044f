"""A run's samples, as they are saved, and how a row is judged from them."""

import json
import re
import sys
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import median

from .rows import Growth, Lead, Limit, Row, Target

Sample = dict[str, float]  # "time" and "cpu" are nanoseconds for one operation; the rest are a workload's counters
Measurement = dict[str, list[Sample]]  # by engine


@dataclass
class Run:
    command: str
    commit: str
    hardware: str
    versions: list[str]
    cache_line: list[float] = field(default_factory=list)
    rows: dict[str, Measurement] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self)))

    @staticmethod
    def load(path: Path) -> "Run":
        try:
            return Run(**json.loads(path.read_text()))
        except (OSError, ValueError, TypeError) as error:
            sys.exit(f"{path} is not a saved run: {error}")


def is_peer(engine: str) -> bool:
    return not engine.startswith("juc")


def is_same_class(engine: str) -> bool:
    return re.fullmatch(r"jdk\d+", engine) is not None


def medians(measurement: Measurement, metric: str) -> dict[str, float]:
    """By engine, least first."""
    figures = {engine: median(sample[metric] for sample in samples) for engine, samples in measurement.items()}
    return dict(sorted(figures.items(), key=lambda item: item[1]))


def pooled(measurements: list[Measurement]) -> Measurement:
    together: Measurement = {}
    for measurement in measurements:
        for engine, samples in measurement.items():
            together.setdefault(engine, []).extend(samples)
    return together


@dataclass(frozen=True)
class Verdict:
    """`value` is juc's median. For a Lead, `reached` is that of `peer`, the best one, over it."""

    value: float
    reached: float
    met: bool
    peer: str = ""


def judge(row: Row, target: Target, measurement: Measurement) -> Verdict:
    values = medians(measurement, target.metric)
    own = values[row.engine]
    match target:
        case Limit(_, bound, _, at_least):
            return Verdict(own, own, own >= bound if at_least else own <= bound)
        case Growth(_, bound):
            growth = 10 * own / values["juc-tenth"]
            return Verdict(own, growth, growth <= bound)
        case Lead(_, ratio):
            best = next(filter(is_peer, values))
            return Verdict(own, values[best] / own, values[best] / own >= ratio, best)
