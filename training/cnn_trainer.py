"""Trains a CNN an epoch at a time, and remembers its best."""

import json
import math
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from noisegram.conf.errors import InputError
from noisegram.conf.models import CnnOptions
from noisegram.conf.progress import Progress
from noisegram.corpus.manifest import to_json
from noisegram.training.cnn import Cnn, filled
from noisegram.training.devices import keras, spread_over, visible_cards
from noisegram.training.embeddings import embedding_matrix
from noisegram.training.encoding import Encoder, survey
from noisegram.training.examples import ClassCounts, Examples
from noisegram.training.feeding import encoded_batches
from noisegram.training.networks import Blueprint

STATE = "resume.npz"
HISTORY = "history.json"


class CnnTrainer:
    """With `stop` rows it stops early, and its result is the epoch that did best on them.

    Given the folder of an earlier run, it goes on from there.
    """

    def __init__(
        self,
        examples: Examples,
        counts: ClassCounts,
        stop: Examples | None,
        options: CnnOptions,
        progress: Progress,
        earlier: str | None = None,
        cards: list[str] | None = None,
    ) -> None:
        self._examples, self._stop, self._options = examples, stop, options
        self._progress, self.cards = progress, visible_cards() if cards is None else cards
        progress.stage("Counting tokens")
        found = survey(examples.batches(), options.vocabulary)
        if not found.tokens:
            raise InputError("The training rows have no words. Did cleaning remove them all?")
        max_words = options.max_words or max(found.usual_length, options.min_words)
        self.share_cut = found.share_cut(max_words)
        self.encoder = Encoder(found.vocabulary, max_words, counts.classes, counts.is_multi_label)
        if earlier:
            best = Cnn.load(earlier, counts.classes, counts.is_multi_label).network.get_weights()
        vectors = best[0] if earlier else embedding_matrix(examples, found, options, progress)

        self._blueprint = Blueprint(
            options.model, self.encoder, vectors.shape[1], options.freezes_vectors, counts.rows
        )
        parts = max(len(self.cards), 1)
        self._batch_size = parts * math.ceil(options.batch_size / parts)
        self._steps = math.ceil(counts.rows / self._batch_size)
        self._network = self._compile(vectors)
        # On uneven classes, accuracy would favour guessing the largest.
        self.measure = "accuracy" if counts.is_multi_label else "macro_f1"
        self.history: list[dict[str, Any]] = []
        self._best_weights = best if earlier else None
        if earlier:
            self._restore(earlier)

    def _compile(self, vectors: Any) -> Any:
        keras.utils.set_random_seed(self._options.library_seed)
        blueprint = self._blueprint
        with spread_over(self.cards) as precision:
            network = blueprint.build(precision)
            network.layers[0].set_weights([vectors])
            self._adam = optimiser = keras.optimizers.Adam(self._options.lr)
            if precision != "float32":  # Small gradients would round to 0.
                optimiser = keras.optimizers.LossScaleOptimizer(optimiser)
            # With several labels a row, Keras's accuracy would count every absent class as a hit.
            metrics = [] if self.encoder.multi_label else ["accuracy"]
            network.compile(optimiser, blueprint.loss, metrics=metrics)
            optimiser.build(network.trainable_variables)
        return network

    @property
    def current(self) -> Cnn:
        return Cnn(self._network, self.encoder, self._batch_size)

    @property
    def best_epoch(self) -> int:
        if not self._stop:
            return len(self.history)
        stops = [(epoch["stop"][self.measure], -epoch["stop"]["loss"]) for epoch in self.history]
        return stops.index(max(stops)) + 1

    @property
    def has_stalled(self) -> bool:
        """A falling loss counts as a gain too: it often comes before the first right guesses."""
        if not (self._stop and self.history):
            return False
        lowest = min(self.history, key=lambda epoch: epoch["stop"]["loss"])["epoch"]
        return bool(len(self.history) - max(self.best_epoch, lowest) >= self._options.patience)

    def epochs(self) -> Iterator[dict[str, Any]]:
        while len(self.history) < self._options.epochs and not self.has_stalled:
            self.history.append(record := self._train_epoch(len(self.history) + 1))
            if self._stop:
                record["stop"] = self.current.measure(self._stop.batches())
            if self.best_epoch == len(self.history):
                self._best_weights = self._network.get_weights()
            yield record

    def _train_epoch(self, number: int) -> dict[str, Any]:
        size, progress, started = self._batch_size, self._progress, time.perf_counter()
        progress.stage(f"Epoch {number} of {'up to ' * bool(self._stop)}{self._options.epochs}")
        batches = encoded_batches(self._examples, self.encoder, size, self._options.seed, number)
        report = keras.callbacks.LambdaCallback(
            on_train_batch_end=lambda step, logs: progress.update(step + 1, self._steps, "batches")
        )
        fitted = self._network.fit(
            ((filled(ids, size), filled(labels, size)) for ids, labels in batches),
            steps_per_epoch=self._steps,
            callbacks=[report],
            shuffle=False,
            verbose=0,
        )
        measured = {name: float(values[-1]) for name, values in fitted.history.items()}
        if not math.isfinite(measured["loss"]):
            raise InputError(f"Training diverged at --lr {self._options.lr:g}. Lower it.")
        speed = self._steps * size / (time.perf_counter() - started)
        return {"epoch": number, "train": measured, "rows_per_second": round(speed)}

    def best(self) -> Cnn:
        """In full precision and without an optimiser, so that it loads anywhere."""
        network = self._blueprint.build("float32")
        network.set_weights(self._best_weights)
        return Cnn(network, self.encoder, self._batch_size)

    def _state(self) -> list[Any]:
        """The weights, dropout's generators and Adam's moments."""
        layers = [variable for layer in self._network.layers for variable in layer.variables]
        return [*layers, *self._adam.variables]

    def save(self, folder: str) -> None:
        self.best().save(folder)
        np.savez(f"{folder}/{STATE}", *map(keras.ops.convert_to_numpy, self._state()))
        Path(folder, HISTORY).write_bytes(to_json(self.history))

    def _restore(self, folder: str) -> None:
        with np.load(f"{folder}/{STATE}") as stored:
            for variable, value in zip(self._state(), stored.values(), strict=True):
                variable.assign(value.astype(variable.dtype))
        self.history = json.loads(Path(folder, HISTORY).read_bytes())
