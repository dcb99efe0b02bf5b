"""The classifiers' settings."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.schema import Settings

MAX_WORDS = 10_000
VOCABULARY = 100_000
# With less, the paper's unpadded convolutions and pooling leave nothing.
PAPER_MIN_WORDS = 56


class ModelOptions(Settings):
    seed: int = 0
    vectors: str | None = None
    dim: int | None = Field(default=None, ge=1, le=4096)

    @property
    def library_seed(self) -> int:
        return self.seed % (1 << 31)

    def dimensions(self, of_file: int | None) -> int:
        if of_file and self.dim not in (None, of_file):
            raise InputError(
                f"{self.vectors} has {of_file} dimensions, not {self.dim}. Drop --dim."
            )
        return of_file or self.dim or 100


class FastTextOptions(ModelOptions):
    """The defaults are fastText's."""

    model: Literal["fasttext"] = "fasttext"
    epochs: int = Field(default=5, ge=1, le=100_000)
    lr: float = Field(default=0.1, gt=0)
    word_ngrams: int = Field(default=1, ge=1, le=10)
    minn: int = Field(default=0, ge=0, le=20)
    maxn: int = Field(default=0, ge=0, le=20)
    min_count: int = Field(default=1, ge=1, le=10**9)
    bucket: int = Field(default=2_000_000, ge=1, le=20_000_000)
    loss: Literal["softmax", "ova", "hs", "ns"] = "softmax"
    neg: int = Field(default=5, ge=1, le=1000)
    thread: int | None = Field(default=None, ge=1, le=512)

    @model_validator(mode="after")
    def _subwords_have_a_range(self) -> Self:
        if self.minn > self.maxn:
            raise ValueError("--minn needs a --maxn that is at least as large.")
        return self


class CnnOptions(ModelOptions):
    model: Literal["cnn", "cnn-small"]
    epochs: int = Field(default=20, ge=1, le=100_000)
    lr: float = Field(default=0.001, gt=0)
    max_words: int | None = Field(default=None, ge=1, le=MAX_WORDS)
    vocabulary: int = Field(default=VOCABULARY, ge=1, le=5_000_000)
    batch_size: int = Field(default=64, ge=1, le=65_536)
    early_stop: bool = True
    patience: int = Field(default=3, ge=1)
    freeze_vectors: bool | None = None

    @property
    def min_words(self) -> int:
        return PAPER_MIN_WORDS if self.model == "cnn" else 1

    @property
    def freezes_vectors(self) -> bool:
        if self.freeze_vectors is None:
            return self.model == "cnn" and self.vectors is not None
        return self.freeze_vectors

    @model_validator(mode="after")
    def _rows_outlast_the_layers(self) -> Self:
        if self.max_words and self.max_words < self.min_words:
            raise ValueError(
                f"the paper's network needs --max-words {self.min_words} or more. "
                "For short texts, use --model cnn-small."
            )
        return self


Options = FastTextOptions | CnnOptions
MODELS: dict[str, type[Options]] = {
    "fasttext": FastTextOptions,
    "cnn": CnnOptions,
    "cnn-small": CnnOptions,
}


def flag_name(key: str) -> str:
    return "--" + key.replace("_", "-")


def model_options(given: Mapping[str, Any]) -> Options:
    name = given.get("model", "fasttext")
    if name not in MODELS:
        raise InputError(f"Unknown --model {name!r}. {suggest(name, MODELS)}")
    for key in given:
        if key not in MODELS[name].model_fields:
            raise InputError(f"{flag_name(key)} doesn't apply to --model {name}. Drop it.")
    return MODELS[name].check(dict(given), "Bad setting")
