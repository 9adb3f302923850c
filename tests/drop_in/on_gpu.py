"""Checks the drop-in and the Python package on an NVIDIA card, and times torch.fft.rfftn.

It needs PyTorch, CuPy, SciPy, pytest and pytest-xdist. It reports every failure.
"""

import argparse
import importlib.util
import json
import os
import pickle
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from sweep import case_number

HERE = Path(__file__).resolve().parent
SHARDS = {"torch": 6, "cupy": 3}


class Jobs:
    """Python programs that run side by side, each with a log."""

    def __init__(self, package, logs):
        self.logs, self.running = logs, {}
        self.preload = {"LD_PRELOAD": str(package / "libsolfft_cufft.so")}
        self.settings = os.environ | {
            "PYTHONPATH": f"{package.parent}:{HERE.parent / 'python'}",
            "SOLFFT_LIBRARY_DIR": str(package),
            "OMP_NUM_THREADS": "1",
        }

    def start(self, name, arguments, settings=None, pipe=None):
        with open(self.logs / name, "w") as log:
            self.running[name] = subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                env=self.settings | (settings or {}),
                stdin=pipe,
                stdout=pipe or log,
                stderr=log,
                text=True,
            )
        return self.running[name]

    def wait(self, names, seconds):
        """Those that are late are interrupted, so that they can report, and then killed."""
        for limit, stop in ((seconds, signal.SIGINT), (3, signal.SIGKILL), (3, signal.SIGKILL)):
            end = time.monotonic() + limit
            while (late := [n for n in names if self.running[n].poll() is None]) and (
                time.monotonic() < end
            ):
                time.sleep(0.1)
            for name in late:
                self.running[name].send_signal(stop)

    def log(self, name):
        return (self.logs / name).read_text(errors="replace")


def results_in(path):
    with open(path, "a+b") as file:
        file.seek(0)
        try:
            while True:
                yield pickle.load(file)
        except (EOFError, pickle.UnpicklingError):
            return


def fault(case, ours, theirs, log):
    if isinstance(ours, str) or re.search(r"cufft\w+ returns", log):
        return f"{ours if isinstance(ours, str) else 'a call failed'}\n{log[-600:]}"
    if not re.search(r"cufft(Xt)?Exec\w* served", log):
        return "the log shows no transform"
    if (ours.shape, ours.dtype) != (theirs.shape, theirs.dtype):
        return f"{ours.shape} {ours.dtype}, not {theirs.shape} {theirs.dtype}"
    # Our bound for awkward lengths, and as much again for cuFFT.
    epsilon = np.finfo("float16" if case.dtype == "float16" else ours.dtype).eps
    bound = 4 * epsilon * np.sqrt(np.log2(np.prod(case.s, dtype=float)))
    error, size = np.linalg.norm(ours - theirs), np.linalg.norm(theirs)
    return (
        None if error <= float(bound) * size else f"the relative difference is {error / size:.3g}"
    )


def compare_sweeps(jobs, library, count):
    tally = Counter()
    for shard in range(SHARDS[library]):
        name = f"{library}-{shard}"
        logs = re.split(r"^case (\d+)\n", jobs.log(f"{name}-solfft"), flags=re.MULTILINE)
        logs = dict(zip(map(int, logs[1::2]), logs[2::2]))
        sides = [results_in(jobs.logs / f"{name}-{side}.results") for side in ("solfft", "cufft")]
        for (number, ours), (_, theirs) in zip(*sides):
            case = case_number(number, library)
            if isinstance(theirs, str):
                outcome, note = "failed without the drop-in", theirs[:200]
            else:
                note = fault(case, ours, theirs, logs[number])
                outcome = "FAILED" if note else "matched" + " in a graph" * case.in_graph
            tally[outcome] += 1
            if note:
                print(f"{library} {number} {outcome}: {case}: {note}")
        for side in ("solfft", "cufft"):
            if status := jobs.running[f"{name}-{side}"].returncode:
                why = "" if status == -signal.SIGINT else jobs.log(f"{name}-{side}")[-600:]
                print(f"{name}-{side} ended with {status}. {why}")
    tally["did not run"] = count - tally.total()
    print(f"{library}: {dict(tally)}")
    return tally["matched"] + tally["matched in a graph"] == count


def compare_times(jobs, timers):
    rounds = {name: [] for name in timers}
    try:
        for timer in timers.values():
            json.loads(timer.stdout.readline())  # it has compiled and captured
        for _ in range(3):
            for name, timer in timers.items():
                print(file=timer.stdin, flush=True)
                rounds[name].append(json.loads(timer.stdout.readline()))
    except (ValueError, OSError):
        print("FAILED to time rfftn:", *(jobs.log(name)[-600:] for name in timers))
        return False
    finally:
        for timer in timers.values():
            timer.kill()
    print("rfftn, microseconds a call:", *timers, "speed-up of the drop-in", sep=" | ")
    for row in rounds["cuFFT"][0]:
        times = [statistics.median(r[row] for r in rounds[name]) for name in timers]
        print(row, *(f"{t:.1f}" for t in times), f"{times[0] / times[1]:.2f}", sep=" | ")
    return True


def check(jobs, options):
    counts = {"torch": options.cases, "cupy": options.cases // 3}
    for library, shards in SHARDS.items():
        for shard in range(shards):
            for side, settings in (("cufft", {}), ("solfft", jobs.preload | {"SOLFFT_LOG": "1"})):
                name = f"{library}-{shard}-{side}"
                arguments = [library, shard, shards, counts[library], jobs.logs / f"{name}.results"]
                jobs.start(name, [HERE / "sweep.py", *arguments], settings)
    pytest = ["-m", "pytest", "-q", "--tb=short", "-rfE"]
    jobs.start("drop-in tests", [*pytest, HERE])
    jobs.start("Python tests", [*pytest, HERE.parent / "python", "-k", "cuda or cupy", "-n", "4"])
    checks = list(jobs.running)
    timers = {
        name: jobs.start(name, [HERE / "time_rfftn.py", module], settings, subprocess.PIPE)
        for name, module, settings in (
            ("cuFFT", "torch.fft", {}),
            ("drop-in", "torch.fft", jobs.preload),
            ("solfft.rfftn", "solfft", {}),
        )
    }
    jobs.wait(checks, options.seconds)

    passed = [compare_sweeps(jobs, library, count) for library, count in counts.items()]
    for name in ("drop-in tests", "Python tests"):
        print(f"{name}: {jobs.log(name)[-20000:]}")
        passed.append(jobs.running[name].returncode == 0)
    return all([*passed, compare_times(jobs, timers)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", type=Path, help="the folder of the package, if not installed")
    parser.add_argument("--cases", type=int, default=360, help="of PyTorch; CuPy has a third")
    parser.add_argument("--seconds", type=float, default=600, help="the limit for the checks")
    options = parser.parse_args()
    package = options.package or Path(importlib.util.find_spec("solfft").origin).parent
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as logs:
        passed = check(Jobs(package.resolve(), Path(logs)), options)
    print("All passed." if passed else "Not all passed.")
    return not passed


if __name__ == "__main__":
    sys.exit(main())
