"""`predict` and `Classifier`: a trained model on raw text."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from noisegram.conf.errors import InputError
from noisegram.conf.flags import InputFlags
from noisegram.corpus.dataset import Corpus, open_corpus
from noisegram.corpus.export import json_line
from noisegram.corpus.storage import local_path
from noisegram.corpus.text import line_batches, open_text
from noisegram.training.saved import Card, load_predictor
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.cleaning import cleaner_for
from noisegram.udfs.screening import REASON, check_types, fields_of, screen


class Classifier:
    """A folder that `noisegram train` wrote."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        folder = local_path(path)
        self._card = Card.read(folder)
        self._predictor = load_predictor(folder, self._card)

    @property
    def classes(self) -> list[str]:
        return list(self._card.classes)

    def predict(self, texts: Iterable[str | None], top: int = 1) -> list[dict[str, Any]]:
        """For each text, what `noisegram predict` prints."""
        if isinstance(texts, str) or top < 1:
            raise InputError("predict takes a list of texts, and a `top` of at least 1.")
        try:
            given = pa.array(list(texts), TEXT, from_pandas=True)
        except (pa.ArrowException, UnicodeError) as error:
            raise InputError(f"Not every item is a text: {error}") from None
        return self._records(pa.table({"text": given}), top)

    def _clean(self, texts: pa.Array) -> pa.Array:
        if not (settings := self._card.clean):
            return texts
        if settings.needs_spark:
            return self._spark_nlp(texts)
        return cleaner_for(settings, self._card.language).clean(texts)

    @cached_property
    def _spark_nlp(self) -> Callable[[pa.Array], pa.Array]:
        from noisegram.jobs.spark_nlp import standalone_cleaner

        assert self._card.clean
        return standalone_cleaner(self._card.clean, self._card.language)

    def _records(self, fields: pa.Table, top: int) -> list[dict[str, Any]]:
        rows, classes = screen(fields, 0, 0), self._predictor.classes
        usable = rows.text.filter(rows.reason.is_null())
        numbers, scores = self._predictor.top(self._clean(usable), min(top, len(classes)))
        guesses = zip(numbers.tolist(), scores.astype(np.float64).round(6).tolist(), strict=True)
        records = []
        for reason in rows.reason.to_pylist():
            if reason:
                records.append({"label": None, "score": None, "reason": reason})
                continue
            best, values = next(guesses)
            more = {"labels": [classes[n] for n in best], "scores": values} if top > 1 else {}
            records.append({"label": classes[best[0]], "score": values[0]} | more)
        return records


def print_predictions(model: str, inputs: Sequence[str], flags: InputFlags, top: int) -> None:
    if list(inputs) == ["-"]:
        batches = _standard_input(flags)
    else:
        batches = _fields(_open(inputs, flags, Card.read(local_path(model)).text_column))
    classifier = Classifier(model)
    for fields in batches:
        records = classifier._records(fields.select(["text", REASON]), top)
        if "id" in fields.column_names:
            ids = fields["id"].to_pylist()
            records = [{"id": id} | record for id, record in zip(ids, records, strict=True)]
        sys.stdout.buffer.write(b"".join(map(json_line, records)))
        sys.stdout.buffer.flush()


def _open(inputs: Sequence[str], flags: InputFlags, trained_column: str) -> Corpus:
    """The text is in the column that it had in training, or else in `text`."""

    def open_with(text: str) -> Corpus:
        reading = replace(flags, text=text).reading(keep="")
        return open_corpus(list(map(local_path, inputs)), replace(reading, keeps_blank_lines=True))

    if flags.text == InputFlags.text != trained_column:
        with suppress(InputError):
            return open_with(trained_column)
    return open_with(flags.text)


def _fields(corpus: Corpus) -> Iterator[pa.Table]:
    roles = {role: name for role, name in corpus.roles.items() if role in ("text", "id")}
    check_types(roles, corpus.schema)
    return (fields_of(table, roles) for table in corpus.tables())


def _standard_input(flags: InputFlags) -> Iterator[pa.Table]:
    if flags.format not in (None, "lines"):
        raise InputError("Standard input is read as one text on each line. Name a file instead.")
    with open_text(sys.stdin.buffer, "Standard input", None, flags.encoding) as stream:
        for lines in line_batches(stream, "Standard input"):
            yield pa.table({"text": pa.array(lines, TEXT), REASON: pa.nulls(len(lines))})
