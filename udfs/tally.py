"""Counts of what a run read, made and set aside. Tallies of batches add up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.errors import InputError
from noisegram.conf.limits import MAX_CLASSES, MAX_SPLITS, check_class_count
from noisegram.conf.recipe import ORIGINAL, Recipe
from noisegram.udfs.augmenter import Made
from noisegram.udfs.buffers import to_buffers

EXAMPLES = 2
EXAMPLE_BYTES = 240


@dataclass
class Tally:
    totals: Counter[str] = field(default_factory=Counter)
    rejects: Counter[str] = field(default_factory=Counter)
    written: Counter[tuple[str, str]] = field(default_factory=Counter)  # split, variant
    classes: dict[str, Counter[tuple[str, str]]] = field(default_factory=dict)
    # The rows with the smallest ranks, so that the examples don't depend on the partitions.
    examples: list[tuple[tuple[bool, int], list[tuple[str, str]]]] = field(default_factory=list)

    def __iadd__(self, other: Self) -> Self:
        self.totals.update(other.totals)
        self.rejects.update(other.rejects)
        self.written.update(other.written)
        for label, counts in other.classes.items():
            # One class past the limit is enough for `check` to refuse.
            if label in self.classes or len(self.classes) <= MAX_CLASSES:
                self.classes.setdefault(label, Counter()).update(counts)
        self.examples = sorted(dict(self.examples + other.examples).items())[:EXAMPLES]
        return self

    @property
    def splits(self) -> list[str]:
        return sorted({split for split, _ in self.written})

    def check(self) -> None:
        check_class_count(len(self.classes))
        if len(self.splits) > MAX_SPLITS:
            raise InputError(
                f"Column 'split' has more than {MAX_SPLITS} values. It should name each row's "
                "split, such as train or test. Rename it if it means something else."
            )


def tally(made: Made, recipe: Recipe) -> Tally:
    rows, result = made.rows, Tally()
    is_used = rows.reason.is_null()
    result.rejects.update(rows.rejects())
    result.totals.update(
        read=len(rows),
        used=is_used.true_count,
        repeats=made.repeats,
        bytes_in=_bytes(rows.text, is_used),
        bytes_out=_bytes(made.original, made.keeps_original),
    )
    written = {ORIGINAL: np.asarray(made.keeps_original).astype(np.int64)}
    for (variant, _), texts in zip(recipe.copies, made.copies, strict=True):
        written[variant.name] = written.get(variant.name, 0) + np.asarray(texts.is_valid())
        result.totals.update(
            unchanged=pc.equal(texts, made.original).true_count,
            bytes_out=_bytes(texts, texts.is_valid()),
        )

    splits = rows.split.fill_null("").dictionary_encode()
    labels = rows.labels.flatten().dictionary_encode()
    split_names, label_names = splits.dictionary.to_pylist(), labels.dictionary.to_pylist()
    row_of_label = pc.list_parent_indices(rows.labels).to_numpy()
    groups = labels.indices.to_numpy() * np.int64(len(split_names))
    groups, group_of_label = np.unique(
        groups + splits.indices.to_numpy()[row_of_label], return_inverse=True
    )
    for name, counts in written.items():
        for split, count in _sums(splits.indices, counts):
            result.written[split_names[split], name] = count
        for group, count in _sums(group_of_label, counts[row_of_label]):
            label, split = divmod(groups[group], len(split_names))
            result.classes.setdefault(label_names[label], Counter())[split_names[split], name] = (
                count
            )
    result.examples = _examples(made, recipe)
    return result


def _sums(groups: Any, counts: Any) -> list[tuple[int, int]]:
    return [(group, int(total)) for group, total in enumerate(np.bincount(groups, counts)) if total]


def _bytes(texts: pa.Array, counted: pa.Array) -> int:
    return int(np.diff(to_buffers(texts).offsets) @ np.asarray(counted))


def _examples(made: Made, recipe: Recipe) -> list[tuple[tuple[bool, int], list[tuple[str, str]]]]:
    """Training rows with the smallest keys; short ones if there are any."""
    rows = np.flatnonzero(made.rows.is_training)
    is_long = np.diff(to_buffers(made.original).offsets)[rows] > EXAMPLE_BYTES
    rows = rows if is_long.all() else rows[~is_long]
    firsts = [(ORIGINAL, made.original)] + [
        (variant.name, texts)
        for (variant, number), texts in zip(recipe.copies, made.copies, strict=True)
        if number == 1
    ]
    examples = []
    for row in rows[np.unique(made.rows.keys[rows], return_index=True)[1][:EXAMPLES]]:
        shown = [(name, texts[row].as_py()) for name, texts in firsts]
        rank = (bool(is_long.all()), int(made.rows.keys[row]))
        cut = [(name, text[: 4 * EXAMPLE_BYTES]) for name, text in shown if text is not None]
        examples.append((rank, cut))
    return examples
