#!/usr/bin/env python3
"""Runs each row on juc and on its peers, in turn, and says whether it meets its target."""

import argparse
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import time
from fnmatch import fnmatchcase
from pathlib import Path

from driver import builds, tables
from driver.engines import Catalogue, measure
from driver.publish import publish
from driver.results import Measurement, Run, judge
from driver.rows import SETS, Row, Setup


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", default=["service"],
                        help=f"sets ({', '.join(SETS)}) or rows, such as round_trip or 'open_*' (default: service)")
    parser.add_argument("--all-peers", action="store_true",
                        help="add JDK 25, folly, Taskflow and a newer Asio, which micromamba installs from conda-forge "
                             "in build/peers, or in the directory that BENCH_PEERS names")
    parser.add_argument("--rounds", type=int, default=5, help="samples of each engine in each row (default: 5)")
    parser.add_argument("--java", action="append", default=[], metavar="PROGRAM", help="another JDK's java, to run as well")
    parser.add_argument("--save", type=Path, metavar="FILE", help="where the samples go (default: under build/results)",
                        default=builds.BUILD / "results" / time.strftime("%Y%m%d-%H%M%S.json"))
    parser.add_argument("--publish", type=Path, nargs="+", metavar="FILE",
                        help="measure nothing, and write these saved runs into docs/performance.md and its chart")
    options = parser.parse_intermixed_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    for java in options.java:
        if not shutil.which(java):
            parser.error(f"there is no program called {java}")
    for pattern in options.rows:
        if not selection([pattern]):
            known = "\n".join(f"{name}: {' '.join(row.name for row in rows)}" for name, rows in SETS.items())
            parser.error(f"no set or row is called {pattern}. They are:\n{known}")
    return options


def selection(patterns: list[str]) -> dict[str, list[Row]]:
    chosen = {name: [row for row in rows if name in patterns or any(fnmatchcase(row.name, each) for each in patterns)]
              for name, rows in SETS.items()}
    return {name: rows for name, rows in chosen.items() if rows}


def hardware() -> str:
    models = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.M) or [platform.machine()]
    return f"{len(os.sched_getaffinity(0))} CPUs of {models[0]}, {platform.system()} {platform.release().split('-')[0]}"


def commit() -> str:
    described = subprocess.run("git describe --always --dirty", shell=True, capture_output=True, text=True, check=False)
    return described.stdout.strip() or "unknown"


def prepare(options: argparse.Namespace, rows: list[Row]) -> tuple[Catalogue, Run]:
    """Builds everything first, so that no compiler runs between the samples."""
    programs = [builds.conda_program()] if options.all_peers else []
    programs.insert(0, builds.juc_program(False))
    if any(row.setup.shared_library for row in rows):
        builds.juc_program(True)
    candidates = ["java", *options.java, *([str(builds.CONDA / "bin" / "java")] if options.all_peers else [])]
    javas = list({builds.java_version(java).split(".")[0]: java for java in candidates}.values())
    flags = ["--all-peers"] * options.all_peers + [f"--rounds={options.rounds}"]
    run = Run(shlex.join(["scripts/bench", *options.rows, *flags]), commit(), hardware(),
              builds.versions(javas, options.all_peers))
    return Catalogue(programs, javas), run


def compare(options: argparse.Namespace) -> None:
    chosen = selection(options.rows)
    catalogue, run = prepare(options, [row for rows in chosen.values() for row in rows])
    taken: dict[Setup, Measurement] = {}
    probe = Setup("cache_line", cold=True)
    print(tables.LEGEND)
    for name, rows in chosen.items():
        start = time.monotonic()
        print(f"\n## {name}\n\n{tables.get_header(name)}", flush=True)
        for row in rows:
            if row.setup not in taken:
                taken[row.setup] = measure(catalogue.engines(row.setup), row.setup, options.rounds)
                run.cache_line.append(measure(catalogue.engines(probe), probe, 1)["machine"][0]["time"])
            run.rows[row.name] = taken[row.setup]
            run.save(options.save)
            print(tables.format_row(name, row, [taken[row.setup]]), flush=True)
        missed = [row.name for row in rows
                  if not all(judge(row, target, run.rows[row.name]).met for target in row.targets)]
        print(f"\n{len(rows) - len(missed)} of {len(rows)} met, in {time.monotonic() - start:.0f} s."
              + (f" Missed: {' '.join(missed)}" if missed else ""))
    print(f"\n{tables.describe_noise(list(taken.values()))}")
    print(f"{tables.cache_line_text(run.cache_line)} The samples are in {options.save}")


def main() -> None:
    options = parse_options()
    try:
        if options.publish:
            publish([Run.load(path) for path in options.publish], builds.ROOT / "docs" / "performance.md")
        else:
            compare(options)
    except OSError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
