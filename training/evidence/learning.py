"""Trains one arm for as long as does best on the validation rows."""

import math
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from noisegram.conf.models import CnnOptions, FastTextOptions, Options
from noisegram.conf.progress import Progress
from noisegram.training.evidence.arms import Arm
from noisegram.training.evidence.data import labels_of
from noisegram.training.evidence.statistics import row_scores
from noisegram.training.examples import Examples
from noisegram.training.metrics import Predictor, best_guesses

if TYPE_CHECKING:
    from noisegram.training.fast_text import FastTextTrainer

# fastText starts from the longer of each pair, in passes over the originals and in rows seen.
FIRST_PASSES, FIRST_STEPS = 4, 16_000
MOST_PASSES, MOST_STEPS = 256, 2_000_000
# It doubles its epochs until two doublings together gain no more than this.
LEAST_GAIN = 0.002


@dataclass
class Lesson:
    """`curve` has the validation score after each number of epochs that was tried."""

    rows: int
    curve: dict[int, float] = field(default_factory=dict)
    hit_limit: bool = False
    guesses: dict[str, pa.Array] = field(default_factory=dict)  # for each set of test rows

    @property
    def epochs(self) -> int:
        return max(sorted(self.curve), key=self.curve.__getitem__)


@dataclass(frozen=True)
class Learner:
    options: Options
    metric: str
    stopped: threading.Event = field(default_factory=threading.Event)

    def learn(
        self, arm: Arm, validation: pa.Table, tests: dict[str, pa.Table], seed: int, largest: int
    ) -> Lesson:
        """`largest` is the number of rows in the largest arm that this one is compared with."""
        lesson, options = Lesson(len(arm.origins)), self.options.model_copy(update={"seed": seed})
        if isinstance(options, CnnOptions):
            predictor = self._cnn(arm, validation, options, lesson, largest)
        else:
            predictor = self._fasttext(arm, validation, options, lesson)
        for name, rows in tests.items():
            lesson.guesses[name] = best_guesses(predictor, arm.prepare(rows))[0]
        return lesson

    def scores(self, predictor: Predictor, arm: Arm, rows: pa.Table) -> Any:
        guesses, _ = best_guesses(predictor, arm.prepare(rows))
        return row_scores(guesses, labels_of(rows), self.metric)

    def _fasttext(
        self, arm: Arm, validation: pa.Table, options: FastTextOptions, lesson: Lesson
    ) -> Predictor:
        """Its rate falls to 0 over a run, so each length is a run of its own."""
        curve, originals, best = lesson.curve, len(arm.source), {}
        first = max(FIRST_PASSES * originals, FIRST_STEPS) / lesson.rows
        most = max(MOST_PASSES * originals, MOST_STEPS) / lesson.rows
        if "epochs" in options.model_fields_set:
            most = options.epochs
        with fasttext_trainer(arm, options) as trainer:

            def train(epochs: int) -> None:
                model = trainer.train(epochs)
                curve[epochs] = float(self.scores(model, arm, validation).mean())
                if lesson.epochs == epochs:
                    best["model"] = model

            train(1 << int(math.log2(max(min(first, most), 1))))
            while not self.stopped.is_set() and _still_gains([*curve.values()]):
                if 2 * max(curve) > most:
                    lesson.hit_limit = lesson.epochs == max(curve)
                    break
                train(2 * max(curve))
            while not self.stopped.is_set() and lesson.epochs == min(curve) > 1:
                train(min(curve) // 2)
        return best["model"]

    def _cnn(
        self, arm: Arm, validation: pa.Table, options: CnnOptions, lesson: Lesson, largest: int
    ) -> Predictor:
        from noisegram.training.cnn_trainer import CnnTrainer
        from noisegram.training.devices import keras

        # A small arm's epochs are short, so it gets as many steps, and as much patience.
        times = math.ceil(largest / lesson.rows)
        longer = {"epochs": options.epochs * times, "patience": options.patience * times}
        keras.backend.clear_session()
        stop, examples = (
            Examples.in_memory(arm.prepare(validation), labels_of(validation)),
            arm.examples,
        )
        trainer = CnnTrainer(
            examples,
            examples.count_classes(),
            stop,
            options.model_copy(update=longer),
            Progress(quiet=True),
        )
        trainer.measure = self.metric
        for epoch in trainer.epochs():
            lesson.curve[epoch["epoch"]] = epoch["stop"][self.metric]
            if self.stopped.is_set():
                break
        lesson.hit_limit = trainer.best_epoch == longer["epochs"]
        return trainer.best()


def _still_gains(scores: list[float]) -> bool:
    return len(scores) < 3 or max(scores[-2:]) > max(scores[:-2]) + LEAST_GAIN


@contextmanager
def fasttext_trainer(arm: Arm, options: FastTextOptions) -> Iterator["FastTextTrainer"]:
    from noisegram.training.fast_text import FastTextTrainer

    # The arms share the cores, and one thread gives the same model each time.
    single = options.model_copy(update={"thread": options.thread or 1})
    with tempfile.TemporaryDirectory(prefix="noisegram-") as scratch:
        yield FastTextTrainer(arm.examples, single, scratch)
