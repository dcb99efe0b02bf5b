"""Times `noisegram.noise` beside fast-aug: one core, one run, the same texts.

Usage: python benchmarks/noise_speed.py DATA_FOLDER
"""

import os
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pyarrow as pa
from corpora import read_texts
from fast_aug import text as fast_aug
from timing import median_seconds

import noisegram

RATE = 0.3
# Our operators, and fast-aug's for the same edit. It has no mix, so that meets its fastest edit.
EDITS = {
    "substitute": (["typo_qwerty"], partial(fast_aug.CharsRandomSubstituteAugmenter, locale="en")),
    "delete": (["remove_letter"], fast_aug.CharsRandomDeleteAugmenter),
    "insert": (["add_letter"], partial(fast_aug.CharsRandomInsertAugmenter, locale="en")),
    "swap": (["flip_letters"], fast_aug.CharsRandomSwapAugmenter),
    "default mix": (None, fast_aug.CharsRandomDeleteAugmenter),
}


def changed_share(texts: list[str], noisy: list[str]) -> float:
    """The share of words that are no longer in their text."""
    pairs = [
        (Counter(old.split()), Counter(new.split())) for old, new in zip(texts, noisy, strict=True)
    ]
    return sum((old - new).total() for old, new in pairs) / sum(old.total() for old, _ in pairs)


def at_share(make: Callable[[float], list[str]], texts: list[str]) -> tuple[float, float]:
    """The setting at which a library changes RATE of all words, and the share that it gives."""
    low, high = 0.0, 1.0
    for _ in range(8):
        setting = (low + high) / 2
        share = changed_share(texts, make(setting))
        low, high = (setting, high) if share < RATE else (low, setting)
    return setting, share


def compare(name: str, texts: list[str], edit: str) -> None:
    operators, peer = EDITS[edit]
    # One edit a word, as we make. fast-aug counts a swap as two characters.
    characters = (0.01, 2, 2) if edit == "swap" else (0.01, 1, 1)
    sample, array = texts[:: max(len(texts) // 1000, 1)], pa.array(texts)
    rate, ours = at_share(lambda rate: noisegram.noise(sample, rate, operators), sample)
    setting, theirs = at_share(lambda p: peer(p, characters).augment_batch(sample), sample)
    seconds = median_seconds(
        {
            "arrow": partial(noisegram.noise, array, rate, operators),
            "list": partial(noisegram.noise, texts, rate, operators),
            "peer": partial(peer(setting, characters).augment_batch, texts),
        }
    )
    speed = {key: len(array.buffers()[2]) / 1e6 / taken for key, taken in seconds.items()}
    cells = [
        name,
        edit,
        f"{ours:.0%} / {theirs:.0%}",
        *(f"{value:.0f}" for value in speed.values()),
    ]
    cells += [f"{speed[kind] / speed['peer']:.1f}x" for kind in ("arrow", "list")]
    print("| " + " | ".join(cells) + " |")


def main() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    print("| Text | Edit | Words changed, ours / theirs | Arrow | List | fast-aug | Arrow | List |")
    print("|---" * 8 + "|")
    for name, texts in read_texts(Path(sys.argv[1])).items():
        for edit in EDITS:
            compare(name, texts, edit)


if __name__ == "__main__":
    main()
