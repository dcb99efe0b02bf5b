"""The fitted model: all that augmenting needs, as readable JSON."""

import json
from collections.abc import Iterable, Mapping
from typing import Self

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
    select,
    shortlist,
)
from noisegram.udfs.screening import Rows

FORMAT_VERSION = 1
# Goes up whenever the same rows, recipe and seed would give other output.
ALGORITHM_VERSION = 1


class FittedModel(Settings):
    format_version: int = FORMAT_VERSION
    algorithm_version: int = ALGORITHM_VERSION
    recipe: Recipe
    columns: Columns
    seed: int = 0
    class_rows: dict[str, int] = {}  # noqa: RUF012 - pydantic copies defaults
    keywords: dict[str, Ranking] = {}  # noqa: RUF012

    def roles_in(self, names: list[str]) -> dict[str, str]:
        if len(set(names)) < len(names):
            raise InputError("Two columns of the table have the same name. Rename one.")
        return self.columns.roles(names, self.recipe.needs_keywords)

    def check_has_classes(self) -> None:
        if not self.keywords:
            raise InputError(
                "No usable training rows: each needs a text and a label. Check the columns, the "
                "holdout, and that any `split` column says `train` for some rows."
            )

    def with_classes(
        self, classes: Mapping[str, ClassTerms], rankings: Mapping[str, Ranking] | None = None
    ) -> Self:
        """Ranks by frequency, unless `rankings` has weights from elsewhere."""
        ordered = sorted(classes.items())
        keywords = {
            label: select(
                rankings[label] if rankings else terms.by_frequency(),
                terms.vocabulary,
                self.recipe.keywords,
            )
            for label, terms in ordered
        }
        class_rows = {label: terms.rows for label, terms in ordered}
        return self.model_copy(update={"class_rows": class_rows, "keywords": keywords})

    def fitted_on(self, batches: Iterable[Rows]) -> Self:
        """Fits in process. One-topic `lda` is the counts, so it needs no MLlib."""
        if self.recipe.keywords.topics > 1:
            raise InputError("LDA with several topics runs on Spark: pass a Spark DataFrame.")
        cleaner = cleaner_for(self.recipe.clean, self.recipe.language)
        counts = [COUNTS.empty_table()]
        for rows in batches:
            counts.append(count_terms(rows.training(), cleaner))
            # Merging only when the new counts outgrow the old keeps the total work linear.
            if sum(map(len, counts[1:])) > len(counts[0]):
                counts = [add_up(counts)]
        return self.with_classes(shortlist(add_up(counts).to_batches(), self.recipe.keywords.top))

    def to_json(self) -> bytes:
        return self.model_dump_json(indent=1).encode() + b"\n"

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
