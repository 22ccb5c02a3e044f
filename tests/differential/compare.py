"""Runs seeded random scripts on the JDK and on juc, and compares what each shows after every step."""

import argparse
import concurrent.futures
import pathlib
import random
import shlex
import shutil
import subprocess
import sys
import tempfile

import graph_scripts
import pool_scripts

GENERATORS = {"pools": pool_scripts.generate, "graphs": graph_scripts.generate}
QUICK_COUNT = 1000
MOST_REPORTS = 5
JAVA_OPTIONS = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xmn128m"]


def positive(text):
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"must be a positive number, but is {text!r}")
    return int(text)


def program(text):
    if shutil.which(text) is None:
        raise argparse.ArgumentTypeError(f"there is no program {text!r}")
    return text


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/differential", description=__doc__)
    parser.add_argument("--kind", choices=GENERATORS, help="only scripts of this kind")
    parser.add_argument("--count", type=positive, default=QUICK_COUNT,
                        help="the number of scripts of each kind (default: %(default)s)")
    parser.add_argument("--first", type=positive, default=1, help="the first seed (default: %(default)s)")
    parser.add_argument("--seed", type=positive, help="replay this one script, and show both traces")
    parser.add_argument("--java", type=program, default="java", help="the java to judge by, 17 or later")
    parser.add_argument("--preset", choices=["release", "tsan", "asan"], default="release",
                        help="the build of juc (default: %(default)s)")
    return parser.parse_args()


def build(options, classes):
    """Returns the commands of the two interpreters."""
    sources = sorted(pathlib.Path(__file__).parent.glob("java/*.java"))
    for command in (["cmake", "--preset", options.preset],
                    ["cmake", "--build", "--preset", options.preset, "--target", "juc_differential"],
                    ["javac", "--release", "17", "-Xlint:all", "-d", classes, *sources]):
        if subprocess.run(command, stdout=sys.stderr).returncode != 0:
            sys.exit(f"{command[0]} failed")
    return ([options.java, *JAVA_OPTIONS, "-cp", classes, "Main"],
            [f"build/{options.preset}/tests/differential/juc_differential"])


def interpret(command, scripts):
    """Returns a trace for each script, and how the process failed if it did. Traces are cut short from there on."""
    text = "".join(line + "\n" for script in scripts for line in script)
    try:
        process = subprocess.run(command, input=text.encode(), stdout=subprocess.PIPE, timeout=60 + len(scripts))
        output, failure = process.stdout, process.returncode and f"ended with status {process.returncode}"
    except subprocess.TimeoutExpired as timeout:
        output, failure = timeout.stdout or b"", "hung"
    lines = iter(output.decode().splitlines())
    return [[line for _, line in zip(script, lines)] for script in scripts], failure


def fields(trace, index):
    """What a trace shows after one step. Nothing, if it does not reach that far."""
    return dict(pair.partition("=")[::2] for pair in trace[index].split()) if 0 <= index < len(trace) else {}


def first_difference(script, java, juc):
    """The index of the first step that the two did not both take alike, or None."""
    for index in range(len(script)):
        if index >= min(len(java), len(juc)) or java[index] != juc[index]:
            return index
    return None


def show_difference(script, java, juc, index):
    print(f"  step {index}: {script[index]}")
    expected, actual = fields(java, index), fields(juc, index)
    if not expected or not actual:
        print(f"    {'juc' if expected else 'Java'} did not get this far")
        return
    for name in expected | actual:
        if expected.get(name) != actual.get(name):
            print(f"    {name}: Java {expected.get(name)}, juc {actual.get(name)}")


def show_traces(script, java, juc):
    """Prints each step with its result, and what it changed."""
    for index, step in enumerate(script):
        print(f"{index:2} {step}")
        for side, trace in (("Java", java), ("juc", juc)):
            before = fields(trace, index - 1)
            changes = [f"{name}={value}" for name, value in fields(trace, index).items()
                       if name == "result" or before.get(name) != value]
            print(f"     {side:4} {' '.join(changes)}")


def replay_command(options, kind, seed):
    words = ["scripts/differential", "--kind", kind, "--seed", str(seed)]
    words += ["--java", options.java] if options.java != "java" else []
    words += ["--preset", options.preset] if options.preset != "release" else []
    return shlex.join(words)


def compare(options, commands, kind, seeds):
    """Returns the number of scripts that failed."""
    scripts = [GENERATORS[kind](random.Random(seed)) for seed in seeds]
    with concurrent.futures.ThreadPoolExecutor() as threads:
        (java_traces, java_failure), (juc_traces, juc_failure) = threads.map(interpret, commands, [scripts] * 2)
    failed = 0
    for seed, script, java, juc in zip(seeds, scripts, java_traces, juc_traces):
        if options.seed:
            show_traces(script, java, juc)
        index = first_difference(script, java, juc)
        if index is None:
            continue
        failed += 1
        if failed <= MOST_REPORTS:
            print(f"FAILED: {replay_command(options, kind, seed)}")
            show_difference(script, java, juc, index)
    for side, failure in (("Java", java_failure), ("juc", juc_failure)):
        if failure:
            print(f"FAILED: the {side} interpreter {failure}")
            failed = max(failed, 1)
    print(f"{kind}: {len(seeds) - failed} of {len(seeds)} scripts agree", flush=True)
    return failed


def main():
    options = parse_options()
    kinds = [options.kind] if options.kind else list(GENERATORS)
    seeds = [options.seed] if options.seed else range(options.first, options.first + options.count)
    with tempfile.TemporaryDirectory() as classes:
        commands = build(options, classes)
        failed = sum(compare(options, commands, kind, seeds) for kind in kinds)
    print(f"{len(kinds) * len(seeds) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
