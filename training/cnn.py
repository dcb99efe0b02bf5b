"""A CNN that predicts: its network and its encoder."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from noisegram.training.devices import keras
from noisegram.training.encoding import Encoder
from noisegram.training.examples import Batch
from noisegram.training.metrics import Scores
from noisegram.udfs.buffers import TEXT

NETWORK = "network.keras"
VOCABULARY = "vocabulary.txt"
CHUNK_CELLS = 1 << 22


def filled(array: Any, rows: int) -> Any:
    """Repeats rows up to that number: one shape is compiled once, and divides among the cards."""
    return array if len(array) == rows else np.resize(array, (rows, *array.shape[1:]))


class Cnn:
    def __init__(self, network: Any, encoder: Encoder, batch_size: int = 64) -> None:
        self.network, self.encoder, self.classes = network, encoder, encoder.classes
        self._batch_size = batch_size

    @classmethod
    def load(cls, folder: str, classes: Sequence[str], multi_label: bool) -> "Cnn":
        network = keras.saving.load_model(f"{folder}/{NETWORK}", compile=False)
        vocabulary = Path(folder, VOCABULARY).read_text("utf-8").split("\n")[:-1]
        return cls(network, Encoder(vocabulary, network.input_shape[1], classes, multi_label))

    def save(self, folder: str) -> None:
        self.network.save(f"{folder}/{NETWORK}")
        lines = "".join(f"{token}\n" for token in self.encoder.vocabulary)
        Path(folder, VOCABULARY).write_text(lines, "utf-8")

    def _chunks(self, texts: pa.Array) -> Iterator[tuple[slice, Any]]:
        """Some rows, and a probability for each of their classes."""
        size = self._batch_size
        step = size * (CHUNK_CELLS // size // (self.encoder.max_words + len(self.classes)) + 1)
        for rows in (slice(start, start + step) for start in range(0, len(texts), step)):
            ids = self.encoder.texts(texts[rows])
            batches = (
                filled(ids[start : start + size], size) for start in range(0, len(ids), size)
            )
            outputs = np.concatenate([*map(self.network.predict_on_batch, batches)])[: len(ids)]
            is_binary = outputs.shape[1] < len(self.classes)
            yield rows, np.hstack([1 - outputs, outputs]) if is_binary else outputs

    def top(self, texts: pa.Array, count: int) -> tuple[Any, Any]:
        numbers = np.zeros((len(texts), count), np.int64)
        scores = np.zeros(numbers.shape, np.float32)
        for rows, probabilities in self._chunks(texts):
            numbers[rows] = np.argsort(-probabilities, axis=1, kind="stable")[:, :count]
            scores[rows] = np.take_along_axis(probabilities, numbers[rows], axis=1)
        return numbers, scores

    def measure(self, batches: Iterable[Batch]) -> dict[str, float]:
        """The loss leaves out the L2 penalty."""
        scores, loss, names = Scores(), 0.0, pa.array(self.classes, TEXT)
        for texts, labels in batches:
            for rows, probabilities in self._chunks(texts):
                own = labels.take(np.arange(len(labels))[rows])
                scores.add(names.take(probabilities.argmax(axis=1)), probabilities.max(axis=1), own)
                loss += self._summed_loss(probabilities, self.encoder.labels(own))
        return {
            "loss": loss / scores.rows,
            "accuracy": scores.accuracy,
            "macro_f1": scores.macro_f1,
        }

    def _summed_loss(self, probabilities: Any, targets: Any) -> float:
        if self.encoder.multi_label:
            of_truth = np.where(targets, probabilities, 1 - probabilities)
        else:
            of_truth = (probabilities[np.arange(len(targets)), targets] * (targets >= 0))[:, None]
        return float(-np.log(np.maximum(of_truth, 1e-7)).mean(axis=1).sum())
