"""Loads Keras quietly, and puts a network on the graphics cards that its back end sees."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from noisegram.conf.extras import missing_extra

__all__ = ["keras", "spread_over", "visible_cards"]


@contextmanager
def _without_start_up_notices() -> Iterator[None]:
    """TensorFlow prints some before it reads its log level."""
    if os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") != "3":
        yield
        return
    sys.stderr.flush()
    standard_error = os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


try:
    with _without_start_up_notices():
        import keras
except ModuleNotFoundError as error:
    raise missing_extra("cnn", error.name) from None

if keras.backend.backend() == "tensorflow":
    import tensorflow as tf

    tf.get_logger().setLevel("ERROR")


def visible_cards() -> list[str]:
    if keras.backend.backend() == "tensorflow":
        return [device.name for device in tf.config.list_logical_devices("GPU")]
    devices = [name for name in keras.distribution.list_devices() if name.startswith("gpu")]
    # PyTorch takes a process for each card.
    return devices[:1] if keras.backend.backend() == "torch" else devices


@contextmanager
def spread_over(cards: list[str]) -> Iterator[Any]:
    """Gives the precision to build a network with. Each card then takes a part of every batch."""
    precision = "mixed_float16" if cards else "float32"
    if len(cards) < 2:
        yield precision
    elif keras.backend.backend() == "tensorflow":
        with tf.distribute.MirroredStrategy(cards).scope():
            yield precision
    else:
        # JAX looks the distribution up again at each step, so it stays set.
        keras.distribution.set_distribution(keras.distribution.DataParallel(devices=cards))
        yield precision
