"""Other libraries' noise, each set to make one edit in the same share of words as ours."""

from collections import Counter
from collections.abc import Callable
from typing import Any

SHARE = 0.3
Texts = list[str]
Noise = Callable[[Texts], Texts]


def fast_aug(edit: str, setting: float) -> Noise:
    from fast_aug import text

    kind = getattr(text, f"CharsRandom{edit.capitalize()}Augmenter")
    locale = {"locale": "en"} if edit in ("substitute", "insert") else {}
    characters = (0.01, 2, 2) if edit == "swap" else (0.01, 1, 1)  # A swap counts as two.
    return kind(setting, characters, **locale).augment_batch


def _one_edit_a_word(kind: Any, edit: str, setting: float) -> Noise:
    options = {"aug_char_max": 1, "aug_word_max": 10**6, "aug_word_p": setting, "min_char": 2}
    return kind(edit, **options).augment


def fasttextaug(edit: str, setting: float) -> Noise:
    from fasttextaug.augmenter.char import RandomCharAug

    return _one_edit_a_word(RandomCharAug, edit, setting)


def nlpaug(edit: str, setting: float) -> Noise:
    from nlpaug.augmenter.char import RandomCharAug

    return _one_edit_a_word(RandomCharAug, edit, setting)


PEERS = {"fast-aug": fast_aug, "fasttextaug": fasttextaug, "nlpaug": nlpaug}


def changed_share(texts: Texts, noisy: Texts) -> float:
    """The share of words that their text no longer holds. Added spaces are not held against it."""
    lost = 0
    for old, new in zip(texts, noisy, strict=True):
        missing = Counter(old.split()) - Counter(new.split())
        closed_up = new.replace(" ", "")
        lost += sum(n for word, n in missing.items() if word.isalnum() or word not in closed_up)
    return lost / sum(len(text.split()) for text in texts)


def setting_for(make: Callable[[float], Noise], texts: Texts) -> tuple[float, float]:
    """The setting at which a library changes SHARE of all words, and the share that it gives."""
    low, high = 0.0, 1.0
    for _ in range(7):
        setting = (low + high) / 2
        share = changed_share(texts, make(setting)(texts))
        low, high = (setting, high) if share < SHARE else (low, setting)
    return setting, share
