"""A classifier's folder: the card that describes it, and its weights."""

import os
from typing import Any

from noisegram.conf.cleaning import Cleaning
from noisegram.conf.errors import InputError
from noisegram.conf.extras import require_model
from noisegram.conf.models import Options, model_options
from noisegram.conf.schema import Settings
from noisegram.corpus.manifest import CLASSIFIER, MANIFEST, read_manifest, write_manifest
from noisegram.corpus.storage import LocalStorage
from noisegram.training.metrics import Predictor

# The files that predicting needs.
NEEDED = (".bin", ".keras", ".txt")


class Card(Settings):
    options: dict[str, Any]
    classes: tuple[str, ...]
    multi_label: bool
    text_column: str
    language: str
    clean: Cleaning | None  # None if it was trained on text as it was written
    trained_on: str  # a digest of the output's manifest

    @property
    def settings(self) -> Options:
        return model_options(self.options)

    def write(self, folder: str) -> None:
        """Last, since it marks the folder whole."""
        files = LocalStorage().children(folder)
        sizes = {file.name: file.size for file in files if file.name.endswith(NEEDED)}
        write_manifest(LocalStorage(), folder, CLASSIFIER, self.model_dump() | {"bytes": sizes})

    @classmethod
    def read(cls, folder: str) -> "Card":
        manifest = read_manifest(LocalStorage(), folder, CLASSIFIER)
        # fastText crashes, or hangs, on a file that was cut short.
        for name, size in manifest["bytes"].items():
            path = f"{folder}/{name}"
            if not os.path.isfile(path) or os.path.getsize(path) != size:
                raise InputError(f"{path} is missing or not whole. Copy the model again.")
        own = {key: manifest[key] for key in cls.model_fields if key in manifest}
        return cls.check(own, f"{folder}/{MANIFEST}")


def load_predictor(folder: str, card: Card) -> Predictor:
    require_model(card.settings.model)
    if card.settings.model == "fasttext":
        from noisegram.training.fast_text import FastText

        return FastText.load(folder)
    from noisegram.training.cnn import Cnn

    return Cnn.load(folder, card.classes, card.multi_label)
