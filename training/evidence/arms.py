"""What a recipe makes of some training rows, and the two sets that it is compared with."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from noisegram.conf.columns import VARIANT, Columns
from noisegram.conf.recipe import Recipe
from noisegram.corpus.vectors import read_vectors
from noisegram.training.evidence.data import labels_of, texts_of
from noisegram.training.examples import Examples
from noisegram.udfs.assembly import assemble
from noisegram.udfs.augmenter import Augmenter
from noisegram.udfs.buffers import as_array
from noisegram.udfs.cleaning import cleaner_for
from noisegram.udfs.hashing import hash_texts
from noisegram.udfs.jit import Ints
from noisegram.udfs.model import FittedModel

ORIGINAL, CONTROL, RECIPE = "original", "control", "recipe"


@dataclass(frozen=True)
class Arm:
    """Rows to train on."""

    source: pa.Table
    origins: Ints  # the row of `source` that each was made from
    texts: pa.Array
    model: FittedModel | None = None
    variants: pa.Array | None = None

    @property
    def examples(self) -> Examples:
        return Examples.in_memory(self.texts, labels_of(self.source).take(self.origins))

    @property
    def digest(self) -> bytes:
        """Equal for arms that would train and score alike."""
        cleaning = repr(self.model.recipe.clean if self._cleans else None) if self.model else "None"
        parts = (self.origins.tobytes(), hash_texts(self.texts).tobytes(), cleaning.encode())
        return hashlib.sha256(b"".join(parts)).digest()

    @property
    def _cleans(self) -> bool:
        return bool(self.model and self.model.recipe.clean.write)

    def prepare(self, rows: pa.Table) -> pa.Array:
        """Any rows' texts, with the recipe's cleaning."""
        if not (self.model and self._cleans):
            return texts_of(rows)
        recipe = self.model.recipe
        return cleaner_for(recipe.clean, recipe.language).clean(texts_of(rows))

    def plain(self, role: str) -> "Arm":
        """The control has an unchanged copy for each row of this arm, so its classes match too."""
        origins = self.origins if role == CONTROL else np.arange(len(self.source))
        return replace(self, origins=origins, texts=self.prepare(self.source).take(origins))


# Given training rows and a seed.
Maker = Callable[[pa.Table, int], Arm]


def maker_for(recipe: Recipe) -> Maker:
    recipe.clean.check_in_process()
    unsplit = recipe.model_copy(update={"holdout": 0.0})

    def make(rows: pa.Table, seed: int) -> Arm:
        unfitted = FittedModel(recipe=unsplit, columns=Columns(), seed=seed)
        model = unfitted.fitted_on_table(rows, read_vectors)
        made = assemble(Augmenter(model), rows)
        return Arm(rows, made.origins, as_array(made.text), model, as_array(made.added[VARIANT]))

    return make
