"""The fitted model: all that augmenting needs, as readable JSON."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Self

import pyarrow as pa
from pydantic_core import to_json

from noisegram.conf.columns import Columns
from noisegram.conf.errors import InputError
from noisegram.conf.recipe import Recipe
from noisegram.conf.schema import Settings
from noisegram.udfs.cleaning import cleaner_for
from noisegram.udfs.keywords import (
    COUNTS,
    ClassTerms,
    Ranking,
    add_up,
    count_terms,
    shortlist,
    with_everywhere,
)
from noisegram.udfs.pools import sample_pools, unpack
from noisegram.udfs.screening import Rows, screen
from noisegram.udfs.wordwise.similar import VECTOR_WORDS, nearest

FORMAT_VERSION = 1
# Goes up whenever the same rows, recipe and seed would give other output.
ALGORITHM_VERSION = 1
FIT_ROWS = 20_000

# `corpus.vectors.read_vectors`, which the engine may not import.
VectorReader = Callable[[str, None, int], Mapping[str, Any]]


class FittedModel(Settings):
    format_version: int = FORMAT_VERSION
    algorithm_version: int = ALGORITHM_VERSION
    recipe: Recipe
    columns: Columns
    seed: int = 0
    class_rows: dict[str, int] = {}  # noqa: RUF012 - pydantic copies defaults
    keywords: dict[str, Ranking] = {}  # noqa: RUF012
    donors: dict[str, list[tuple[int, str]]] = {}  # noqa: RUF012 - row keys and texts, by class
    words: dict[str, int] = {}  # noqa: RUF012
    neighbours: dict[str, dict[str, list[str]]] = {}  # noqa: RUF012 - by vectors file

    def roles_in(self, names: list[str]) -> dict[str, str]:
        if len(set(names)) < len(names):
            raise InputError("Two columns of the table have the same name. Rename one.")
        return self.columns.roles(names, self.recipe.needs_labels)

    def check_has_classes(self) -> None:
        if not (self.keywords or self.donors):
            raise InputError(
                "No usable training rows: each needs a text and a label. Check the columns, the "
                "holdout, and that any `split` column says `train` for some rows."
            )

    def with_classes(
        self, classes: Mapping[str, ClassTerms], weights: Mapping[str, Any] | None = None
    ) -> Self:
        """Ranks by frequency or contrast, unless `weights` has others for each class's terms."""
        settings, ordered = self.recipe.keywords, sorted(classes.items())
        if settings.ranking == "contrast" and len(classes) == 1:
            raise InputError("`ranking: contrast` needs two classes, and the rows have one.")
        keywords = {
            label: terms.ranking(settings, weights[label] if weights else None)
            for label, terms in ordered
        }
        class_rows = {label: terms.rows for label, terms in ordered}
        return self.model_copy(update={"class_rows": class_rows, "keywords": keywords})

    def with_pools(self, pool: pa.Table, read_vectors: VectorReader) -> Self:
        (donors, words), neighbours = unpack(pool), {}
        for path in self.recipe.vector_files:
            neighbours[path] = nearest(
                words, read_vectors(path, None, VECTOR_WORDS), self.recipe.language
            )
            if words and not neighbours[path]:
                raise InputError(
                    f"{path} has none of the training rows' words. Is it in their language?"
                )
        return self.model_copy(update={"donors": donors, "words": words, "neighbours": neighbours})

    def fitted_on(self, batches: Callable[[], Iterable[Rows]], read_vectors: VectorReader) -> Self:
        """Fits what the recipe needs, in process."""
        model = self._counted(batches()) if self.recipe.needs_counts else self
        if self.recipe.needs_donors or self.recipe.needs_words:
            model = model.with_pools(sample_pools(batches(), self.recipe), read_vectors)
        return model

    def fitted_on_table(self, fields: pa.Table, read_vectors: VectorReader) -> Self:
        settings = (self.columns.threshold, self.recipe.holdout)
        parts = [fields.slice(start, FIT_ROWS) for start in range(0, len(fields), FIT_ROWS)]
        return self.fitted_on(lambda: (screen(part, *settings) for part in parts), read_vectors)

    def _counted(self, batches: Iterable[Rows]) -> Self:
        """One-topic `lda` is the counts, so it needs no MLlib."""
        if self.recipe.keywords.topics > 1:
            raise InputError("LDA with several topics runs on Spark: pass a Spark DataFrame.")
        cleaner = cleaner_for(self.recipe.clean, self.recipe.language)
        counts = [COUNTS.empty_table()]
        for rows in batches:
            counts.append(count_terms(rows.training(), cleaner))
            # Merging only when the new counts outgrow the old keeps the total work linear.
            if sum(map(len, counts[1:])) > len(counts[0]):
                counts = [add_up(counts)]
        totals, settings, tokens = add_up(counts), self.recipe.keywords, None
        if settings.ranking == "contrast":
            totals, tokens = with_everywhere(totals)
        return self.with_classes(shortlist(totals.to_batches(), settings.top, tokens))

    def to_json(self) -> bytes:
        return to_json(self, indent=1) + b"\n"

    def keywords_json(self) -> bytes:
        """Python's own encoder would take gigabytes for thousands of classes."""
        return to_json(self.keywords, indent=1) + b"\n"

    @classmethod
    def from_json(cls, content: bytes, source: str) -> Self:
        try:
            stored = json.loads(content)
            version = stored["format_version"]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{source} is not a noisegram model.") from None
        if version != FORMAT_VERSION:
            raise InputError(
                f"{source} has format version {version}. Upgrade noisegram to read it."
            )
        return cls.check(stored, source)
