"""Every row: what it runs, under which conditions, and its targets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lead:
    """The least that the best peer's `metric` over juc's may be."""

    metric: str
    ratio: float


@dataclass(frozen=True)
class Limit:
    """A bound on juc's own `metric`."""

    metric: str
    bound: float
    unit: str
    at_least: bool = False


@dataclass(frozen=True)
class Growth:
    """A bound on the workload's total time over its total time at a tenth of the size."""

    metric: str
    bound: float


Target = Lead | Limit | Growth


@dataclass(frozen=True)
class Setup:
    """One measurement, which several rows may read."""

    workload: str
    same_class: bool = False  # the only peer is the JDK's class of the same name
    cpus: int | None = None
    workers: int | None = None
    shared_library: bool = False
    cold: bool = False  # each sample is the first run of a new process


@dataclass(frozen=True)
class Row:
    name: str
    setup: Setup
    targets: tuple[Target, ...]
    description: str = ""
    engine: str = "juc"


# Two engines within 5% of each other count as level.
LEVEL = 0.95

OPEN_LOOP = (Lead("cpu", LEVEL), Lead("p50", LEVEL), Lead("p99", LEVEL))
CLOSED_LOOP = (Lead("cpu", LEVEL), Lead("time", LEVEL), Lead("p99", LEVEL))

# The rows of the chart, with their tasks a second.
LOADS = {"open_2k": 2000, "open_10k": 10_000, "open_30k": 30_000, "open_100k": 100_000}


def make_row(name: str, targets: tuple[Target, ...], description: str = "") -> Row:
    return Row(name, Setup(name), targets, description)


SERVICE = [
    *(make_row(name, (*OPEN_LOOP[:2], Lead("p99", 2)) if name == "open_100k" else OPEN_LOOP, f"{rate:,} tasks a second")
      for name, rate in LOADS.items()),
    Row("open_30k_spin", Setup("open_30k"), (Lead("cpu", 0), Lead("p50", 4), Lead("p99", 0)),
        "open_30k with `spinTime(200us)`", "juc-spin"),
    Row("open_30k@64", Setup("open_30k", workers=64), OPEN_LOOP, "open_30k on 64 workers"),
    make_row("tasks_1us", OPEN_LOOP, "30,000 tasks of 1 µs a second"),
    make_row("tasks_50us", OPEN_LOOP, "5,000 tasks of 50 µs a second"),
    make_row("tasks_500us", OPEN_LOOP, "1,000 tasks of 500 µs a second"),
    make_row("bursts", OPEN_LOOP, "open_30k in bursts of 100"),
    make_row("cached_pool", OPEN_LOOP, "open_30k on a cached pool"),
    make_row("supply_async", OPEN_LOOP, "open_30k by `supplyAsync`"),
    make_row("timeouts", OPEN_LOOP, "30,000 timeouts a second, 99% cancelled"),
    make_row("closed_16", CLOSED_LOOP, "16 clients on `submit(f).get()`"),
    make_row("closed_16_hogs", CLOSED_LOOP, "closed_16 beside two busy threads"),
    Row("closed_16@1cpu", Setup("closed_16", cpus=1), CLOSED_LOOP, "closed_16 on one CPU"),
    make_row("fan_out", CLOSED_LOOP, "4 clients on `invokeAll` of 8"),
]

FLOORS = [
    make_row("execute_1x2", (Lead("time", 2),), "`execute`, one producer"),
    make_row("execute_4x4", (Lead("time", 2),), "`execute`, four producers"),
    make_row("submit_get", (Lead("time", 2),), "`submit` 1,000, then `get` each"),
    make_row("round_trip", (Lead("time", 2),), "`submit(f).get()`"),
    Row("schedule_cancel", Setup("schedule_cancel", same_class=True), (Lead("time", 1.5),),
        "Cancel one of 100,000 timers, and schedule another"),
    Row("lateness", Setup("lateness", same_class=True), (Lead("p50", 2), Lead("cpu", LEVEL)),
        "How late a 1 ms periodic task starts"),
]

# The CPU time is the difference of two clocks, which are read some microseconds apart.
IDLE = (Limit("busy", 50, "µs a second"), Limit("switches", 0, "context switches"))
RETURNED = Limit("returned", 90, "percent returned", at_least=True)

LIMITS = [
    *(Row(name, Setup(name, cold=True), IDLE) for name in ("idle_pool", "far_timer")),
    Row("task_memory", Setup("task_memory", cold=True), (Limit("bytes", 80, "bytes each"), RETURNED)),
    Row("timer_memory", Setup("timer_memory", cold=True), (Limit("bytes", 160, "bytes each"), RETURNED)),
    *(make_row(f"growth_{name}", (Growth("time", 12),)) for name in ("execute", "submit", "timer_fire", "timer_cancel")),
]

# Each either justifies a tuning constant, or is a known gap to the JDK.
CLASSES = [
    *(make_row(name, (Lead("time", LEVEL),)) for name in """
        queue_linked queue_array queue_sync lock_x1 lock_x4 semaphore_x4 timer_fire execute_stealing
        then_async fork_join fork_join_made policy_abort result_thrown""".split()),
    *(Row(f"{name}@shared", Setup(name, same_class=True, shared_library=True), (Lead("time", 2),))
      for name in ("execute_1x2", "submit_get")),
]

SETS = {"service": SERVICE, "floors": FLOORS, "limits": LIMITS, "classes": CLASSES}
