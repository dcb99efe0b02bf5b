"""How many copies each row gets, when small classes are to get more."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.recipe import Recipe, Variant
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.hashing import streams
from noisegram.udfs.screening import Rows


class Balancer:
    def __init__(self, recipe: Recipe, class_rows: Mapping[str, int], seed: int) -> None:
        self._recipe, self._seed = recipe, seed
        self._classes = pa.array(list(class_rows), TEXT)
        sizes = np.array(list(class_rows.values()), np.float64)
        most = recipe.balance.max_factor if recipe.balance else 1
        # The last is for a class that the model never saw.
        self._factors = np.append(np.minimum(sizes.max(initial=0) / sizes, most), 1)

    def copies(self, rows: Rows, variant: Variant) -> Any:
        """A row with several labels goes by its smallest class. Fractions are drawn."""
        classes = pc.index_in(rows.labels.flatten(), self._classes).fill_null(-1).to_numpy()
        factors = np.ones(len(rows))
        np.maximum.at(factors, pc.list_parent_indices(rows.labels), self._factors[classes])
        draws = streams(rows.keys, f"{self._seed}/balance/{variant.name}") >> np.uint64(44)
        return np.floor(self._recipe.balanced_copies(variant, factors) + draws / 2**20)
