"""The engines, each a process that stays alive and warm, and idles while the others take their turns."""

import os
import select
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from . import builds
from .results import Measurement, Sample, is_same_class
from .rows import Setup

TIMEOUT_SECONDS = 180

# A sample is repeated if the hypervisor took more than this share of the CPUs' time during it.
MAX_STEAL = 0.03
MAX_ATTEMPTS = 5

# On a virtual machine the first touch of a page can cost more than the work, so the whole heap is touched at the start.
JVM_OPTIONS: tuple[str, ...] = ("-XX:+UseParallelGC", "-Xms2g", "-Xmx2g", "-XX:+UseTransparentHugePages", "-XX:+AlwaysPreTouch")
# On two CPUs the JDK's common pool would have one worker, or none. It gets as many as juc's has.
JVM_OPTIONS += (f"-Djava.util.concurrent.ForkJoinPool.common.parallelism={max(len(os.sched_getaffinity(0)) - 1, 2)}",)


@dataclass(frozen=True)
class Engine:
    name: str
    command: tuple[str, ...]
    request: str


def native_command(program: Path) -> tuple[str, ...]:
    return str(program), "--serve", "--benchmark_min_time=0.1"


class Catalogue:
    """The engines of each workload. A JDK gives one such as "jdk17", which is the class that juc mirrors."""

    def __init__(self, programs: list[Path], javas: list[str]) -> None:
        self._engines: dict[str, list[Engine]] = defaultdict(list)
        for program in programs:
            for name in builds.output_of(program, "--benchmark_list_tests").split():
                workload, engine = name.split("/")[:2]
                self._engines[workload].append(Engine(engine, native_command(program), f"{workload}/{engine}"))
        for java in javas:
            jdk = "jdk" + builds.java_version(java).split(".")[0]
            command = (java, *JVM_OPTIONS, "-cp", str(builds.java_classes()), "Harness")
            for name in builds.output_of(*command).split():
                self._engines[name.split("/")[0]].append(Engine(jdk, (*command, name), name))

    def engines(self, setup: Setup) -> list[Engine]:
        engines = [engine for engine in self._engines[setup.workload]
                   if not setup.same_class or engine.name == "juc" or is_same_class(engine.name)]
        if setup.workers or setup.cpus:
            engines = [engine for engine in engines if engine.name != "juc-spin"]
        if not setup.shared_library:
            return engines
        static = next(engine for engine in engines if engine.name == "juc")
        shared = replace(static, command=native_command(builds.juc_program(True)))
        return [shared, *(replace(engine, name="juc-static") if engine is static else engine for engine in engines)]


class Process:
    """Answers each request with one line of name=number."""

    def __init__(self, engine: Engine, setup: Setup) -> None:
        cpus = sorted(os.sched_getaffinity(0))[:setup.cpus]
        self._engine = engine
        self._errors = tempfile.TemporaryFile("w+")
        self._process = subprocess.Popen(
            engine.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._errors, bufsize=0,
            env=os.environ | ({"BENCH_WORKERS": str(setup.workers)} if setup.workers else {}),
            preexec_fn=lambda: os.sched_setaffinity(0, cpus))

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        with self._errors, self._process:
            self._process.kill()

    def sample(self) -> Sample:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            before = self._cpu_nanos()
            requests.write(f"{self._engine.request}\n".encode())
            if not select.select([answers], [], [], TIMEOUT_SECONDS)[0]:
                raise TimeoutError(f"no answer in {TIMEOUT_SECONDS} s")
            fields = (field.split("=") for field in answers.readline().decode().split())
            sample = {name: float(number) for name, number in fields}
            if not sample:
                raise EOFError("it ended")
            if "operations" in sample:
                sample.setdefault("cpu", (self._cpu_nanos() - before) / sample.pop("operations"))
            return sample
        except (OSError, EOFError, ValueError) as error:
            self._errors.seek(0)
            sys.exit(f"{self._engine.name} failed at {self._engine.request}: {error}\n{self._errors.read()}")

    def _cpu_nanos(self) -> int:
        # The clock that clock_getcpuclockid gives on Linux. Python lacks that call.
        return time.clock_gettime_ns(~self._process.pid << 3 | 2)


def read_cpu_ticks() -> tuple[int, int]:
    """The ticks that the hypervisor has stolen, and all ticks."""
    ticks = [int(field) for field in Path("/proc/stat").read_text().split()[1:9]]
    return ticks[7], sum(ticks)


def take_quiet_sample(take_sample: Callable[[], Sample]) -> Sample:
    """The first sample whose "steal" is within MAX_STEAL or, if there is none in MAX_ATTEMPTS, the nearest."""
    attempts: list[Sample] = []
    while len(attempts) < MAX_ATTEMPTS and (not attempts or attempts[-1]["steal"] > MAX_STEAL):
        stolen_before, total_before = read_cpu_ticks()
        sample = take_sample()
        stolen, total = read_cpu_ticks()
        attempts.append(sample | {"steal": (stolen - stolen_before) / max(total - total_before, 1)})
    return min(attempts, key=lambda attempt: attempt["steal"])


def take_cold_sample(engine: Engine, setup: Setup) -> Sample:
    with Process(engine, setup) as process:
        return process.sample()


def measure(engines: list[Engine], setup: Setup, rounds: int) -> Measurement:
    """Gives each engine one sample a round, in turn. Unless the setup is cold, a first one only warms it up."""
    samples: Measurement = {engine.name: [] for engine in engines}
    with ExitStack() as stack:
        samplers: dict[str, Callable[[], Sample]] = {}
        for engine in engines:
            if setup.cold:
                samplers[engine.name] = partial(take_cold_sample, engine, setup)
            else:
                samplers[engine.name] = stack.enter_context(Process(engine, setup)).sample
                samplers[engine.name]()
        for name in list(samplers) * rounds:
            samples[name].append(take_quiet_sample(samplers[name]))
    return samples
