"""Times `noisegram.noise` beside its peers: one core, one run, the same texts.

Usage: python benchmarks/noise_speed.py DATA_FOLDER CHART.svg
"""

import os
import statistics
import sys
from functools import partial
from pathlib import Path

import matplotlib.pyplot as plt
import pyarrow as pa
from corpora import CORPORA, UNTUNED, megabytes, print_table, read_texts, recombined
from peer_noise import PEERS, SHARE, Noise, Texts, nlpaug, setting_for
from timing import median_seconds

import noisegram

EDITS = {
    "substitute": ["typo_qwerty"],
    "delete": ["remove_letter"],
    "insert": ["add_letter"],
    "swap": ["flip_letters"],
}
OURS = ["Arrow", "list"]
SAMPLE_MB, LARGE_ROWS, CALLS = 0.05, 130_000, 1_000


def ours(operators: list[str] | None, rate: float) -> Noise:
    return partial(noisegram.noise, rate=rate, operators=operators)


def compare(texts: Texts, edit: str, rounds: int) -> tuple[dict[str, float], list[float]]:
    """MB a second, and the share of words that each changed. nlpaug gets only a sample."""
    sample, array = texts[:: int(megabytes(texts) / SAMPLE_MB) + 1], pa.array(texts)
    makers = {"list": partial(ours, EDITS[edit]), "mix": partial(ours, None)}
    makers |= {name: partial(peer, edit) for name, peer in PEERS.items()}
    found = {name: setting_for(make, sample) for name, make in makers.items()}
    noises = {name: makers[name](setting) for name, (setting, _) in found.items()}
    noises["Arrow"] = noises["list"]
    given = dict.fromkeys(noises, texts) | {"Arrow": array, "mix": array, "nlpaug": sample}
    seconds = median_seconds({name: partial(noises[name], given[name]) for name in noises}, rounds)
    sizes = dict.fromkeys(noises, megabytes(texts)) | {"nlpaug": megabytes(sample)}
    return {name: sizes[name] / seconds[name] for name in noises}, [s for _, s in found.values()]


def cells(speeds: dict[str, float], shares: list[float]) -> list[str]:
    fastest = max(speeds[name] for name in PEERS)
    return [
        f"{100 * min(shares):.0f}-{max(shares):.0%}",
        *(f"{speeds[name]:.0f} ({speeds[name] / fastest:.1f}x)" for name in OURS),
        *(f"{speeds[name]:.2g}" for name in PEERS),
        f"{speeds['Arrow'] / speeds['nlpaug']:.0f}x",
        f"{speeds['mix'] / speeds['Arrow']:.0%}",
    ]


def print_single_calls(queries: Texts) -> None:
    noises = {"noisegram": ours(EDITS["substitute"], SHARE), "nlpaug": nlpaug("substitute", SHARE)}
    seconds = median_seconds(
        {name: lambda own=own: list(map(own, queries[:CALLS])) for name, own in noises.items()}
    )
    print_table(
        ["One query a call", *noises],
        [["µs", *(f"{1e6 * s / CALLS:.0f}" for s in seconds.values())]],
    )


def draw_chart(measured: list[dict[str, float]], path: str) -> None:
    titles = {"Arrow": "noisegram, Arrow", "list": "noisegram, list"} | {n: n for n in PEERS}
    speeds = [statistics.mean(own[name] for own in measured) for name in titles]
    with plt.rc_context({"svg.fonttype": "none", "svg.hashsalt": "chart"}):
        figure, axes = plt.subplots(figsize=(6.4, 2.2), layout="constrained")
        colours = ["#1f6fb2" if name in OURS else "#999999" for name in titles]
        bars = axes.barh(list(titles.values()), speeds, color=colours)
        axes.bar_label(bars, [f"{speed:.3g}" for speed in speeds], padding=3)
        axes.invert_yaxis()
        axes.set_xlabel("MB of reviews a second, on one core, with 30% of words edited")
        axes.spines[["top", "right"]].set_visible(False)
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    corpora = read_texts(Path(sys.argv[1]), CORPORA + UNTUNED)
    measured = {
        (name, edit): compare(texts, edit, 5) for name, texts in corpora.items() for edit in EDITS
    }
    large = recombined(corpora["reviews"], LARGE_ROWS, (2, 8))
    measured[f"reviews, {megabytes(large):.0f} MB", "delete"] = compare(large, "delete", 3)
    header = ["Text", "Edit", "Words changed", "Arrow", "List", *PEERS, "Arrow over nlpaug", "Mix"]
    print_table(header, [[*case, *cells(*found)] for case, found in measured.items()])
    print_single_calls(corpora["queries"])
    draw_chart([measured["reviews", edit][0] for edit in EDITS], sys.argv[2])


if __name__ == "__main__":
    main()
