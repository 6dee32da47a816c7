#!/usr/bin/env python3
"""Usage: report.py RESULTS.json CHART.svg

Turns the output of `./dev bench --benchmark_out=RESULTS.json` into the chart of
docs/performance.md, and prints the cells of its tables.
"""

import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path

LEFT, DECADE, ROW, BAR = 260, 95, 44, 9
COLOURS = {
    "1M, 1 thread": "#2f6fdb",
    "1M, 2 threads": "#8db4f2",
    "10M, 1 thread": "#c7561e",
    "10M, 2 threads": "#f0a97f",
}


@dataclass
class Frame:
    milliseconds: float
    unhashed_milliseconds: float
    ratio: float


def read_frames(path: Path, sizes: set[str]) -> dict[str, list[Frame]]:
    """By workload, in the order in which they ran."""
    frames: dict[str, list[Frame]] = {}
    for run in json.loads(path.read_text())["benchmarks"]:
        kind, workload, size, *_ = run["name"].split("/")
        if kind == "frame" and size in sizes:
            frame = Frame(run["real_time"], run["unhashed_ms"], run["x_entt"])
            frames.setdefault(workload, []).append(frame)
    return frames


def rounded(number: float) -> str:
    return f"{float(f'{number:.2g}'):,g}"


def x_of(ratio: float) -> int:
    return round(LEFT + DECADE * math.log10(ratio))


def text(x: int, y: int, words: str, anchor: str = "start") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>'


def box(x: int, y: int, width: int, height: int, colour: str) -> str:
    return f'<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{colour}"/>'


def draw_workload(top: int, workload: str, frames: list[Frame]) -> list[str]:
    shapes = [text(12, top + 2 * BAR + 4, workload)]
    for i, (frame, colour) in enumerate(zip(frames, COLOURS.values(), strict=True)):
        start, end = sorted([LEFT, x_of(frame.ratio)])
        shapes.append(box(start, top + i * BAR, end - start, BAR - 1, colour))
    return shapes


def draw(frames: dict[str, list[Frame]]) -> str:
    top, bottom = 64, 64 + ROW * len(frames)
    title = "Times as fast as tuned EnTT, as stored"
    shapes = [box(0, 0, 720, bottom + 24, "#fff"), text(12, 20, title)]
    for i, (name, colour) in enumerate(COLOURS.items()):
        shapes += [box(12 + 140 * i, 33, 10, 10, colour), text(27 + 140 * i, 43, name)]
    for ratio in (10**power for power in range(5)):
        shapes.append(box(x_of(ratio), top - 6, 1, bottom - top + 2, "#ddd"))
        shapes.append(text(x_of(ratio), bottom + 12, f"{ratio:,}x", "middle"))
    for i, workload in enumerate(frames):
        shapes += draw_workload(top + i * ROW, workload, frames[workload])
    size = f'viewBox="0 0 720 {bottom + 24}" font-family="sans-serif" font-size="13"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="720" {size}>'
    return "\n".join([head, *shapes, "</svg>\n"])


def print_table(frames: dict[str, list[Frame]]) -> None:
    for workload, row in frames.items():
        cells = " | ".join(
            f"{rounded(frame.milliseconds)} ms, {rounded(frame.ratio)}x"
            for frame in row
        )
        unhashed = rounded(row[0].unhashed_milliseconds)
        print(f"| {workload} | {cells} | {unhashed} ms |")
    print()


def main(results: Path, chart: Path) -> None:
    large = read_frames(results, {"1M", "10M"})
    whole = {name: row for name, row in large.items() if len(row) == len(COLOURS)}
    chart.write_text(draw(whole))
    print_table(large)
    print_table(read_frames(results, {"100k"}))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
