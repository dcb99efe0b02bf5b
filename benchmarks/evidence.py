"""Measures what the built-in recipes gain over plain copies, beside other libraries.

Usage: python benchmarks/evidence.py DATA_FOLDER [MODEL/TARGET ...], such as words/small
"""

import random
import sys
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from corpora import labelled, print_table

from noisegram.conf.loading import load_recipe
from noisegram.conf.progress import Progress
from noisegram.training.evidence.arms import CONTROL, Arm, Maker, maker_for
from noisegram.training.evidence.data import CLEAN, Data, count_classes, texts_of
from noisegram.training.evidence.evaluating import TEST_SHARE, TYPED, make_learner
from noisegram.training.evidence.experiment import Comparison, compare
from noisegram.training.evidence.typos import MISSPELT, misspell, read_misspellings
from noisegram.udfs.buffers import TEXT

EDA = Path(__file__).parents[1] / "examples/eda.yaml"
HEADLESS = {"names": ("label", "text")}
# A set's training file, its test file, and its columns.
SETS: dict[str, tuple[str, str | None, dict[str, Any]]] = {
    **dict.fromkeys(("sst2", "trec", "subj", "snips"), ("train.tsv", "test.tsv", HEADLESS)),
    "banking77": ("train.csv", "test.csv", {"label": "category"}),
    "amazon-polarity": ("reviews.ft.txt", None, {}),
    "amazon-instruments": ("reviews.jsonl", None, {"text": "reviewText", "rating": "overall"}),
    "cooking": ("cooking.stackexchange.txt", None, {}),
    "tatoeba": ("sentences.tsv", None, HEADLESS),
}
SMALL_SETS, ROBUST_SETS = list(SETS)[:6], ["banking77", "trec", "snips"]
# A model's options, its seeds, and its most training rows. Only the first meets the peers.
MODELS: dict[str, tuple[dict[str, Any], int, int | None]] = {
    "words": ({}, 5, None),
    "subwords": ({"word_ngrams": 2, "minn": 3, "maxn": 5, "bucket": 200_000, "dim": 30}, 5, 2_000),
    "cnn-small": ({"model": "cnn-small", "patience": 2}, 3, 1_000),
}


def load(folder: Path, name: str, rows: int | None) -> Data:
    train, test, columns = SETS[name]
    tested = labelled(folder / name / test, **columns) if test else None
    return Data.of(labelled(folder / name / train, **columns), tested, rows, 0, TEST_SHARE)


def peer(change: Callable[[str], str], copies: int) -> Maker:
    def make(rows: pa.Table, seed: int) -> Arm:
        random.seed(seed)
        np.random.seed(seed)
        texts = [
            change(text) if copy else text
            for text in texts_of(rows).to_pylist()
            for copy in range(copies + 1)
        ]
        return Arm(rows, np.arange(len(rows)).repeat(copies + 1), pa.array(texts, TEXT))

    return make


def peers(folder: Path, copies: int) -> dict[str, Maker]:
    """At their own default rates."""
    from nlpaug.augmenter.char import KeyboardAug
    from nlpaug.augmenter.word import SpellingAug
    from textnoisr.noise import CharNoiseAugmenter

    eda, keyboard, spelling = (
        load_recipe(EDA, copies=copies // 4).brief(),
        KeyboardAug(),
        SpellingAug(),
    )
    for variant in eda["variants"]:
        if step := variant["steps"][0].get("similar_words"):
            step |= {"synonyms": [], "vectors": folder / "glove/glove.6B.50d.top50k.txt.gz"}
    return {
        "EDA": maker_for(load_recipe(eda)),
        "`aeda`": maker_for(load_recipe("aeda", copies=copies)),
        "nlpaug keyboard": peer(lambda text: keyboard.augment(text)[0], copies),
        "nlpaug spelling": peer(lambda text: spelling.augment(text)[0], copies),
        "textnoisr": peer(CharNoiseAugmenter(noise_level=0.05, seed=0).add_noise, copies),
    }


def run(
    folder: Path, model: str, recipe: str, data: Data, with_peers: bool
) -> dict[str, Comparison]:
    (options, seeds, _), own = MODELS[model], load_recipe(recipe)
    makers = {f"`{recipe}`": maker_for(own)} | (
        peers(folder, len(own.copies)) if with_peers else {}
    )
    if not data.rows:
        # Or the full sets would take hours on two cores.
        has_many_classes = len(count_classes(data.pool).classes) > 500
        options = options | {"dim": 25, "loss": "hs" if has_many_classes else "softmax"}
    learner = make_learner(options, None, data)
    return compare(data, makers, learner, range(seeds), Progress(quiet=True), [CONTROL])


def small(folder: Path, model: str) -> None:
    found = [
        run(folder, model, "small", load(folder, n, 500), model == "words") for n in SMALL_SETS
    ]
    controls = [own["`small`"].score(CONTROL, CLEAN) for own in found]
    rows = [["the control's accuracy", *(f"{x:.1%}" for x in [*controls, np.mean(controls)])]]
    for name in found[0]:
        gains = [own[name].difference(CLEAN) for own in found]
        cells = (str(gain) if name == "`small`" else f"{100 * gain.mean:+.1f}" for gain in gains)
        rows.append([name, *cells, f"{100 * np.mean([gain.mean for gain in gains]):+.1f}"])
    print_table(["", *SMALL_SETS, "Mean"], rows)


def robust(folder: Path, model: str) -> None:
    pairs, found = read_misspellings(str(folder / "typos/toefl-spell.tsv")), []
    for name in ROBUST_SETS:
        data = load(folder, name, MODELS[model][2])
        data.tests[MISSPELT], _ = misspell(data.tests[CLEAN], pairs, 0.25, 0)
        if name == "snips":
            data.add_test(TYPED, labelled(folder / name / "test-misspelt.tsv", text="misspelt"))
        found.append(run(folder, model, "robust", data, model == "words"))
    tests = [*((own, MISSPELT) for own in found), (found[-1], TYPED)]
    controls = [[own["`robust`"].score(CONTROL, n) for n in (CLEAN, test)] for own, test in tests]
    losses = [f"{clean:.1%} to {noisy:.1%}" for clean, noisy in controls]
    rows = [["the control's fall", *losses[:3], "", losses[3], *[""] * 3]]
    for name in found[0]:
        shares = [own[name].won_back(test) for own, test in tests]
        shares.insert(3, np.mean([share or 0 for share in shares[:3]]))
        gains = [own[name].difference(CLEAN) for own in found]
        cells = (str(gain) if name == "`robust`" else f"{100 * gain.mean:+.1f}" for gain in gains)
        rows.append([name, *("" if s is None else f"{s:.0%}" for s in shares), *cells])
    header = ["", *ROBUST_SETS, "Mean", "snips, typed", *(f"Clean {n}" for n in ROBUST_SETS)]
    print_table(header, rows)


def default(folder: Path, model: str) -> None:
    rows = []
    for name in SETS if model == "words" else SMALL_SETS:
        (own,) = run(folder, model, "default", load(folder, name, MODELS[model][2]), False).values()
        assert own.sample.variants is not None
        size, trigrams = len(own.sample.source), own.sample.variants.to_pylist().count("trigram")
        control = f"{own.score(CONTROL, CLEAN):.1%}" + " macro-F1" * (own.metric != "accuracy")
        gain = own.difference(CLEAN)
        rows.append([name, f"{size:,}", f"{trigrams / size:.0%}", control, str(gain), gain.finding])
    print_table(["Set", "Rows", "With a trigram row", "Control", "`default`", "Finding"], rows)


TARGETS = {target.__name__: target for target in (small, robust, default)}

if __name__ == "__main__":
    for part in sys.argv[2:] or map("/".join, product(MODELS, TARGETS)):
        print(f"### {part}\n")
        model, target = part.split("/")
        TARGETS[target](Path(sys.argv[1]), model)
