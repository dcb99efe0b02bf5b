"""Compares the edits that noise libraries make with those of people who retyped questions.

Usage: python benchmarks/realism.py DATA_FOLDER
"""

import random
import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np
from edits import FITTING_QUESTIONS, KINDS, Edit, distance, find_edits, retyped_questions, shares
from nlpaug.augmenter.char import KeyboardAug, RandomCharAug
from textnoisr.noise import CharNoiseAugmenter

import noisegram

COPIES = 20
ONE_LETTER = {"deletion", "insertion", "neighbour key", "other key", "transposition"}
Library = Callable[[list[str]], list[str]]


def libraries(rate: float) -> dict[str, Library]:
    """The peers get their best chance: one edit a word, and nlpaug a mix of all its actions."""
    one_edit = {"aug_char_max": 1, "aug_word_p": rate, "min_char": 2}
    keyboard = KeyboardAug(include_upper_case=False, **one_edit)
    actions = [
        keyboard,
        *(RandomCharAug(action=name, **one_edit) for name in ("delete", "insert", "swap")),
    ]
    characters = CharNoiseAugmenter(noise_level=rate / 6, seed=0)
    return {
        "noisegram": lambda texts: noisegram.noise(texts, rate),
        "noisegram, rate 0.2": noisegram.noise,
        "nlpaug keyboard": lambda texts: [
            rejoin(keyboard.augment(text)[0], text) for text in texts
        ],
        "nlpaug mixed": lambda texts: [
            rejoin(random.choice(actions).augment(t)[0], t) for t in texts
        ],
        "textnoisr": lambda texts: [characters.add_noise(text) for text in texts],
    }


def rejoin(noisy: str, text: str) -> str:
    """nlpaug puts spaces around these signs in every text. That is not held against it."""
    for sign in "'-":
        noisy = noisy.replace(f" {sign} ", sign) if f" {sign} " not in text else noisy
    return noisy


def profile(edits: list[Edit]) -> dict[str, dict[str, float]]:
    small = [edit for edit in edits if edit.kind in ONE_LETTER]
    return {
        "kinds": shares(edit.kind for edit in edits),
        "places": shares(edit.place for edit in small),
        "letters": shares(edit.letter for edit in small),
    }


def compare(title: str, questions: list[tuple[str, str]]) -> None:
    typed = list(find_edits(questions))
    texts = [clean for clean, _ in questions] * COPIES
    rate = COPIES * len(typed) / len(" ".join(texts).split())
    people = profile(typed)
    profiles = {"people": people} | {
        name: profile(list(find_edits(zip(texts, make(texts), strict=True))))
        for name, make in libraries(rate).items()
    }
    print(f"\n{title}: {len(questions)} questions, {len(typed)} edits, {rate:.1%} of words\n")
    print("| | " + " | ".join(profiles) + " |\n" + "|---" * (len(profiles) + 1) + "|")
    for aspect, keys in {
        "kinds": KINDS,
        "places": ["first", "inner", "last"],
        "letters": [],
    }.items():
        for key in keys:
            print(
                f"| {key} | "
                + " | ".join(f"{p[aspect].get(key, 0):.0%}" for p in profiles.values())
                + " |"
            )
        gaps = (f"{distance(people[aspect], own[aspect]):.2f}" for own in profiles.values())
        print(f"| **Distance: {aspect}** | " + " | ".join(gaps) + " |")


if __name__ == "__main__":
    random.seed(0)
    np.random.seed(0)
    everything = retyped_questions(Path(sys.argv[1]))
    compare("All", everything)
    compare("Not fitted on", everything[FITTING_QUESTIONS:])
