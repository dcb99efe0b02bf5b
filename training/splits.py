"""Chooses the rows to train on, to stop by, and to report on."""

from dataclasses import dataclass, field

from noisegram.conf.columns import SOURCE, TRAIN
from noisegram.conf.errors import InputError
from noisegram.corpus.output import Output
from noisegram.training.examples import ClassCounts, Examples

SET_ASIDE = "set aside"
REPORTED_SHARE = 0.2
STOP_SHARE = 0.1
# Fewer rows say too little to stop by, and more would only be lost to training.
FEWEST_STOP_ROWS, MOST_STOP_ROWS = 20, 10_000


@dataclass
class Splits:
    train: Examples
    counts: ClassCounts
    reported: dict[str, Examples]
    stop: Examples | None = None
    notes: list[str] = field(default_factory=list)

    def set_aside(self, share: float, fewest: int) -> Examples | None:
        """None if that would give too few rows, or leave a single class to train on."""
        rest, aside = self.train.set_aside(share)
        counts = rest.count_classes()
        if aside.count_classes().rows < fewest or len(counts.classes) < 2:
            return None
        self.train, self.counts = rest, counts
        return aside


def choose_splits(output: Output, stops_early: bool) -> Splits:
    if not output.label:
        raise InputError(
            f"{output.path} has no labels to learn. Run augment again with --label or --rating."
        )
    train = Examples.of(output, TRAIN)
    held_out = {name: Examples.of(output, name) for name in output.splits if name != TRAIN}
    splits = Splits(train, train.count_classes(), held_out)
    if len(splits.counts.classes) < 2:
        raise InputError(
            f"Every training row of {output.path} has the class {splits.counts.majority!r}, and a "
            "classifier needs two. Check --label, or --rating and --threshold."
        )
    # Otherwise only copies are there, and what a copy holds may depend on its label.
    has_originals = output.manifest["recipe"]["keep_original"]
    if not held_out:
        aside = splits.set_aside(REPORTED_SHARE, 1) if has_originals else None
        if not aside:
            reason = "too few rows" if has_originals else "no original rows (keep_original: false)"
            raise InputError(
                f"{output.path} has no held-out split, and {reason} to set some aside. "
                "Run augment with --holdout, or give the input a `split` column."
            )
        splits.reported = {SET_ASIDE: aside}
        splits.notes.append(
            f"There is no held-out split, so {REPORTED_SHARE:.0%} of the rows were set aside, by "
            f"{SOURCE}. Any keywords were fitted on them too: augment --holdout is stricter."
        )
    if stops_early:
        if has_originals:
            share = min(STOP_SHARE, MOST_STOP_ROWS / (train.originals().count_classes().rows or 1))
            splits.stop = splits.set_aside(share, FEWEST_STOP_ROWS)
        if not splits.stop:
            reason = "too few rows" if has_originals else "no original training rows"
            splits.notes.append(f"Early stopping is off: there are {reason} to stop by.")
    return splits
