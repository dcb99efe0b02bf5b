"""The two networks, in plain Keras."""

from dataclasses import dataclass
from typing import Any

from noisegram.training.devices import keras
from noisegram.training.encoding import Encoder

# Abulaish & Sah, table II: each convolution's kernel, and the pooling after it.
PAPER_CONVOLUTIONS = [(5, 2), (5, 2), (3, None), (3, None), (3, None), (3, 3)]
FILTERS = 256
DENSE_UNITS = 1024
DROPOUT = 0.5
LAMBDA = 0.01


@dataclass(frozen=True)
class Blueprint:
    name: str
    encoder: Encoder
    dimensions: int
    freezes_vectors: bool
    training_rows: int

    @property
    def is_binary(self) -> bool:
        return len(self.encoder.classes) == 2 and not self.encoder.multi_label

    @property
    def loss(self) -> str:
        has_sigmoids = self.is_binary or self.encoder.multi_label
        return "binary_crossentropy" if has_sigmoids else "sparse_categorical_crossentropy"

    def build(self, precision: str) -> Any:
        """Keras starts every kernel by Glorot's rule, as the paper does."""
        layers, encoder = keras.layers, self.encoder
        # The paper's penalty is divided by 2m. Keras's L2(0.01) as it stands stops all learning.
        penalty = keras.regularizers.L2(LAMBDA / (2 * self.training_rows))
        plain = {"dtype": precision}
        hidden = plain | {"activation": "relu", "kernel_regularizer": penalty}
        stack = [
            keras.Input((encoder.max_words,), dtype="int32"),
            layers.Embedding(
                len(encoder.vocabulary),
                self.dimensions,
                trainable=not self.freezes_vectors,
                **plain,
            ),
        ]
        if self.name == "cnn":
            for kernel, pool in PAPER_CONVOLUTIONS:
                stack.append(layers.Conv1D(FILTERS, kernel, **hidden))
                stack += [layers.MaxPooling1D(pool, **plain)] if pool else []
            stack.append(layers.Flatten(**plain))
            for _ in range(2):
                stack += [layers.Dense(DENSE_UNITS, **hidden), layers.Dropout(DROPOUT, **plain)]
        else:
            stack.append(layers.Conv1D(FILTERS, 3, padding="same", **hidden))
            stack += [layers.GlobalMaxPooling1D(**plain), layers.Dropout(DROPOUT, **plain)]
        output = layers.Dense(
            1 if self.is_binary else len(encoder.classes),
            "sigmoid" if self.is_binary or encoder.multi_label else "softmax",
            kernel_regularizer=penalty,
            dtype="float32",  # Probabilities need more digits than float16 has.
        )
        return keras.Sequential([*stack, output], name=self.name)
