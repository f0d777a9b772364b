"""compare.py [--cost] [PROGRAM]...

Records programs that have no frame pointers with pmclog-record and with
`perf record --call-graph dwarf`, both at once and at 1 kHz. It fails if under 95% of
our stacks are whole, if a call site's share differs from perf's by more than sampling
explains, or if our log is not under a twentieth of perf's.

--cost runs each tool alone instead, and prints the CPU time of recording and reporting.
The commands must be in PATH.
"""
import collections
import json
import math
import os
import pathlib
import re
import resource
import statistics
import subprocess
import sys
import tempfile

HERE = pathlib.Path(__file__).resolve().parent
LIBRARY = HERE.parent / "workload" / "library.cc"

# name -> (what prepares it, what is recorded)
PROGRAMS = {
    "python3": ("", f"/usr/bin/python3 '{HERE}/app.py'"),
    "xz": ("seq 600000 >numbers", "xz -k -f -T2 --block-size=1MiB numbers"),
    "c++": (f"c++ -O2 -pthread '{HERE}/app.cc' -o app", "./app"),
    "sqlite3": ("", f"sqlite3 :memory: \"$(cat '{HERE}/app.sql')\""),
    "g++": ("", f"g++ -std=c++20 -O2 -c '{LIBRARY}' -o library.o"),
    "rust": (f"rustc -O '{HERE}/app.rs' -o app", "./app"),
    "node": ("", f"node '{HERE}/app.js'"),
    "java": (f"javac -d . '{HERE}/App.java'", "java -XX:+PreserveFramePointer -cp . App"),
}

OURS = "pmclog-record -q -O log -P cpu-clock -n 1000000"
PERF = "perf record -q -N -e cpu-clock -c 1000000 --call-graph dwarf -o perf.data"
OUR_REPORT = "pmcgraph -q log -f folded --no-inlines"
PERF_REPORT = "perf script -i perf.data --no-inline -F comm,ip,sym,dso"

# Where a program or a thread starts, and the loader before a program does.
START = re.compile(r"(main|__libc_start_main.*|start_thread|_*clone3?|_dl_(start|init).*)$")

Frame = collections.namedtuple("Frame", "name image address")


def run(command):
    done = subprocess.run(command, shell=True, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        sys.exit(f"{command}: status {done.returncode}\n{done.stderr}")
    return done.stdout


def our_stacks():
    for line in run("pmclog-json -q log --symbols --no-inlines --process perf -x").splitlines():
        record = json.loads(line)
        if record["type"] == "callchain":
            yield [
                Frame(frame.get("name") or "", frame.get("image") or "", int(pc, 16) - 1)
                for frame, pc in zip(record["frames"], record["pc"])
            ]


def perf_stacks():
    for sample in run(PERF_REPORT).strip().split("\n\n"):
        frames = re.findall(r"^\s+([0-9a-f]+) (.*) \((.*)\)$", sample, re.MULTILINE)
        yield [Frame(name, image, int(address, 16)) for address, name, image in frames]


def is_whole(stack):
    return any(START.match(frame.name) for frame in stack)


def call_sites(stacks):
    """Counts the stacks that have each pair of neighbouring callers in files, up to main.

    perf gives offsets in files, so a caller is its file and its place in a page.
    """
    counts = collections.Counter()
    for stack in stacks:
        starts = [i for i, frame in enumerate(stack) if START.match(frame.name)]
        callers = [
            (os.path.basename(frame.image), frame.address % 4096)
            if frame.image.startswith("/") and not frame.image.endswith(".map") else None
            for frame in stack[:min(starts, default=len(stack)) + 1] if "kernel" not in frame.image
        ][1:]
        counts.update({pair for pair in zip(callers, callers[1:]) if None not in pair})
    return counts


def disagreements(ours, theirs):
    """Returns how many pairs of call sites were compared, and those that differ.

    A pair's share of our stacks must be at least its share of perf's whole ones, and at
    most that plus the share of those that perf could not finish, within five standard errors.
    """
    whole = [stack for stack in theirs if is_whole(stack)]
    unfinished = 1 - len(whole) / len(theirs)
    our_counts, their_counts = call_sites(ours), call_sites(whole)
    pairs = our_counts.keys() | their_counts.keys()
    differing = []
    for pair in sorted(pairs):
        share, least = our_counts[pair] / len(ours), their_counts[pair] / len(theirs)
        mean = (share + least) / 2
        error = math.sqrt(mean * (1 - mean) * (1 / len(ours) + 1 / len(theirs))) + 1 / len(ours)
        if not least - 5 * error <= share <= least + unfinished + 5 * error:
            differing.append(f"{pair}: {share:.1%}, and for perf {least:.1%}")
    return len(pairs), differing


def compare(name, command):
    """Prints a row, and returns its faults."""
    run(f"{OURS} {PERF} {command}")
    ours, theirs = list(our_stacks()), list(perf_stacks())
    run("pmclog-filter -q log --process perf -x -o alone")
    shares = [sum(map(is_whole, stacks)) / len(stacks) for stacks in (ours, theirs)]
    cut = sum(stack[-1].name == "[cut]" for stack in ours if stack) / len(ours)
    smaller = os.path.getsize("perf.data") / os.path.getsize("alone")
    compared, faults = disagreements(ours, theirs)
    print(f"{name:8} {len(ours):7} {shares[0]:7.1%} {cut:6.1%} {shares[1]:7.1%}",
          f"{compared - len(faults):6} of {compared:<6} 1/{smaller:.0f}", flush=True)
    if shares[0] < 0.95:
        faults.append("under 95% of the stacks are whole")
    if smaller <= 20:
        faults.append("the log is not under a twentieth of perf's")
    if compared == 0:
        faults.append("there are no callers to compare")
    return faults


def cpu_seconds(command):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def cost(name, command):
    """Prints the medians of five laps. A recording's time includes its program's."""
    steps = [command, f"{OURS} {command}", OUR_REPORT, f"{PERF} {command}", PERF_REPORT]
    laps = [[cpu_seconds(step + " >/dev/null") for step in steps] for _ in range(5)]
    print(f"{name:8}", *(f"{statistics.median(times):8.2f}" for times in zip(*laps)), flush=True)
    return []


def main(arguments):
    is_cost = arguments[:1] == ["--cost"]
    faults = []
    os.environ.update(PMCKIT_CACHE="", DEBUGINFOD_URLS="", CCACHE_DISABLE="1")
    trial = "perf record -q -N -e cpu-clock -o - true"
    if subprocess.run(trial, shell=True, capture_output=True).returncode != 0:
        print("skipped: perf cannot sample here")
        return 0
    print("program     alone   record pmcgraph     perf   script" if is_cost else
          "program  samples   whole    cut  perf's  agreeing sites   size")
    for name in arguments[is_cost:] or PROGRAMS:
        preparation, command = PROGRAMS[name]
        with tempfile.TemporaryDirectory() as scratch:
            os.chdir(scratch)
            run(preparation)
            found = cost(name, command) if is_cost else compare(name, command)
            faults += [f"{name}: {fault}" for fault in found]
    return "\n".join(faults) or 0


sys.exit(main(sys.argv[1:]))
