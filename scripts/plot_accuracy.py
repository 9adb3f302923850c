#!/usr/bin/env python3
"""Plot the error by length from the lines of `fft-bench --check --compare PEER --json`."""

import argparse
import json
import math
import re
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

UNIT_ROUNDOFF = {"single": 2.0**-24, "double": 2.0**-53}
COLOURS = {"cuFFT": "#e69f00", "FFTW": "#009e73", "solfft": "#0050a0"}
PEERS = {"cufft": "cuFFT", "fftw": "FFTW"}
TOKEN = re.compile(r"(\d+)_(sp|dp)_[io]p_(complex|real_fwd|real_bwd)")
KINDS = {"complex": "c2c", "real_fwd": "r2c", "real_bwd": "c2r"}

Panel = tuple[str, str]  # precision and kind
Errors = dict[str, dict[int, float]]  # by library and length


def read_errors(files: list[Path]) -> dict[Panel, Errors]:
    """Read the errors of packed 1D problems, in units of u sqrt(log2 N)."""
    panels: dict[Panel, Errors] = defaultdict(lambda: defaultdict(dict))
    skipped = 0
    for file in files:
        for number, text in enumerate(file.read_text("utf-8-sig").splitlines(), 1):
            if not text.strip():
                continue
            try:
                line = json.loads(text)
                token = TOKEN.fullmatch(line["token"])
            except (ValueError, KeyError, TypeError):
                sys.exit(f"{file}:{number}: not a line of fft-bench --json")
            if not token or int(token[1]) < 2 or "error" not in line:
                skipped += 1
                continue
            length, precision = int(token[1]), "single" if token[2] == "sp" else "double"
            errors = {"solfft": line["error"]}
            if "peer_error" in line:
                errors[PEERS[line["peer"]]] = line["peer_error"]
            for library, error in errors.items():
                if error is None:
                    sys.exit(f"{file}:{number}: {library}'s result was not a number")
                unit = UNIT_ROUNDOFF[precision] * math.sqrt(math.log2(length))
                panels[precision, KINDS[token[3]]][library][length] = error / unit
    if skipped:
        print(f"Left out {skipped} lines that have no error or are not 1D", file=sys.stderr)
    return panels


def is_smooth(length: int) -> bool:
    """Tell whether no prime factor is above 13."""
    return pow(2 * 3 * 5 * 7 * 11 * 13, length.bit_length(), length) == 0


def draw(axes: Axes, errors: Errors) -> None:
    for library, colour in COLOURS.items():
        if points := errors.get(library):
            axes.scatter(list(points), list(points.values()), 5, colour, lw=0, label=library)
    axes.axhline(2, color="black", lw=0.8, label="bound")
    axes.axhline(4, color="black", lw=0.8, ls="--", label="bound with a prime factor above 13")
    axes.set_xscale("log", base=2)
    axes.set_ylim(bottom=0)


def plot(panels: dict[Panel, Errors], output: Path) -> None:
    rows = [name for name in UNIT_ROUNDOFF if any(name == p for p, _ in panels)]
    columns = [name for name in KINDS.values() if any(name == k for _, k in panels)]
    figure = Figure((7 + 2 * len(columns), 1 + 3 * len(rows)), layout="constrained")
    grid = figure.subplots(len(rows), len(columns), squeeze=False, sharex=True)
    for (precision, kind), errors in panels.items():
        axes = grid[rows.index(precision), columns.index(kind)]
        draw(axes, errors)
        axes.set_title(f"{kind}, {precision}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.supxlabel("length N")
    figure.supylabel(r"relative L2 error / $u \sqrt{\log_2 N}$")
    figure.savefig(output, dpi=110)


def print_table(panels: dict[Panel, Errors]) -> None:
    print("| Problem | Library | Smooth: median | worst | Other: median | worst |")
    print("|---|---|---|---|---|---|")
    for (precision, kind), errors in sorted(panels.items()):
        for library, points in sorted(errors.items(), reverse=True):
            cells = [f"{kind}, {precision}", library]
            for smooth in (True, False):
                values = [error for n, error in points.items() if is_smooth(n) == smooth]
                cells += [f"{f(values):.2f}" if values else "" for f in (statistics.median, max)]
            print(f"| {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="JSON lines, a file for each peer")
    parser.add_argument("--output", type=Path, default=Path("accuracy.png"), help="the image")
    arguments = parser.parse_args()
    try:
        panels = read_errors(arguments.files)
        if not panels:
            sys.exit("No line has an error: give fft-bench --check")
        plot(panels, arguments.output)
    except (OSError, UnicodeError) as error:
        sys.exit(str(error))
    print_table(panels)


if __name__ == "__main__":
    main()
