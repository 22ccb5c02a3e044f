"""Builds the programs that hold the engines, and finds their versions."""

import json
import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
CONDA = Path(os.environ.get("BENCH_PEERS", BUILD / "peers")).resolve()
CONDA_PEERS = ["openjdk=25", "folly", "taskflow", "libboost-devel"]
# folly's CMake package links zlib and liblzma without depending on their development files.
CONDA_TOOLS = ["gxx", "sysroot_linux-64>=2.34", "benchmark", "zlib", "liblzma-devel"]


def output_of(*command: str | Path) -> str:
    try:
        run = subprocess.run(command, capture_output=True, text=True, check=False, cwd=ROOT)
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}")
    if run.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{run.stdout}{run.stderr}")
    return run.stdout


def build(directory: Path, *options: str) -> Path:
    print(f"Building {directory.relative_to(ROOT)}", file=sys.stderr)
    output_of("cmake", *options, "-B", directory)
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", str(os.cpu_count()))
    output_of("cmake", "--build", directory, "--parallel", jobs)
    return directory


@cache
def juc_program(shared_library: bool) -> Path:
    name, options = ("bench-shared", ["-DBUILD_SHARED_LIBS=ON"]) if shared_library else ("bench", [])
    return build(BUILD / name, "--preset", "bench", *options) / "benchmarks" / "juc_bench"


@cache
def java_classes() -> Path:
    classes = BUILD / "bench" / "classes"
    output_of("javac", "--release", "17", "-d", classes, *(ROOT / "benchmarks" / "java").glob("*.java"))
    return classes


def conda_version(package: str) -> str | None:
    records = (CONDA / "conda-meta").glob(f"{re.split('[=>]', package)[0]}-[0-9]*.json")
    return next((str(json.loads(record.read_text())["version"]) for record in records), None)


def install_conda_peers() -> None:
    packages = CONDA_PEERS + CONDA_TOOLS
    if all(map(conda_version, packages)):
        return
    if not shutil.which("micromamba"):
        sys.exit("--all-peers needs micromamba, to fetch JDK 25, folly and Taskflow. Install it, and put it on PATH.")
    print(f"Installing {' '.join(packages)} in {CONDA}", file=sys.stderr)
    verb = "install" if (CONDA / "conda-meta").is_dir() else "create"
    output_of("micromamba", verb, "-q", "-y", "-p", CONDA, "-c", "conda-forge", *packages)


def conda_program() -> Path:
    install_conda_peers()
    return build(BUILD / "bench-peers", "-S", "benchmarks/conda", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release",
                 "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG", f"-DCMAKE_CXX_COMPILER={CONDA}/bin/g++",
                 f"-DCMAKE_PREFIX_PATH={CONDA}") / "peer_bench"


def java_version(java: str) -> str:
    return output_of(java, "--version").split()[1]


def versions(javas: list[str], all_peers: bool) -> list[str]:
    """The compiler and the peers, once the programs are built."""
    compiler = re.findall(r"^CMAKE_CXX_COMPILER:\w+=(.*)", (BUILD / "bench" / "CMakeCache.txt").read_text(), re.M)[0]
    probe = BUILD / "bench" / "versions.cpp"
    probe.write_text("#include <boost/version.hpp>\n#include <tbb/version.h>\n"
                     "BOOST_VERSION TBB_VERSION_MAJOR TBB_VERSION_MINOR\n")
    boost, tbb_major, tbb_minor = output_of(compiler, "-E", "-P", probe).split()[-3:]
    found = [f"{output_of(compiler, '--version').splitlines()[0]} at -O2",
             *(f"JDK {java_version(java)}" for java in javas),
             f"Asio 1.{int(boost) // 100 % 1000}", f"oneTBB {tbb_major}.{tbb_minor}"]
    if all_peers:
        found.append(f"folly {conda_version('folly')}, "
                     f"Taskflow {conda_version('taskflow')} and Asio {conda_version('libboost-devel')}, "
                     f"all three with GCC {conda_version('gxx')} and jemalloc")
    return found
