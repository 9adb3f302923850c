#!/usr/bin/env python3
"""Plot our time and cuFFT's over a copy's, from `fft-bench --suite FILE --compare cufft --json`."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from matplotlib.figure import Figure

Copies = tuple[float, float]  # cuFFT's time and ours, in copy times


def read_groups(file: Path) -> dict[str, list[Copies]]:
    """Read each group's problems, in rising order of cuFFT's time."""
    groups: dict[str, list[Copies]] = defaultdict(list)
    for line in file.read_text(encoding="utf-8").splitlines():
        run = json.loads(line)
        copy = run["copy_us"]
        groups[run["group"]].append((run["peer_us"] / copy, run["time_us"] / copy))
    return {name: sorted(runs) for name, runs in groups.items()}


def plot(groups: dict[str, list[Copies]]) -> Figure:
    """Draw a panel for each group, as wide as it has problems."""
    figure = Figure(figsize=(12, 4), layout="constrained")
    widths = [len(runs) + 8 for runs in groups.values()]
    grid = figure.add_gridspec(1, len(groups), width_ratios=widths)
    for column, (name, runs) in enumerate(groups.items()):
        panel = figure.add_subplot(grid[column], sharey=figure.axes[0] if column else None)
        panel.plot([cufft for cufft, _ in runs], ".", color="#e69f00", label="cuFFT")
        panel.plot([ours for _, ours in runs], ".", color="#0050a0", label="solfft")
        panel.axhline(1, color="black", linewidth=0.8, label="copy limit")
        panel.set(title=name, xticks=[], yscale="log")
        panel.tick_params(which="both", labelleft=column == 0)
    first = figure.axes[0]
    ticks = [1, 1.5, 2, 3, 5, 10, 20]
    first.set_yticks(ticks, [str(tick) for tick in ticks])
    first.minorticks_off()
    first.set_ylabel("time / time of a copy (lower is better)")
    first.legend(loc="upper left")
    figure.supxlabel("problems, in order of cuFFT's time", fontsize="medium")
    return figure


def main() -> None:
    """Run the command line."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--output", type=Path, required=True)
    arguments = parser.parse_args()
    plot(read_groups(arguments.results)).savefig(arguments.output, dpi=100)


if __name__ == "__main__":
    main()
