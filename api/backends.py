"""Runs the engine on each kind of table."""

import warnings
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from noisegram.conf.columns import REJECT_REASON, SPLIT
from noisegram.conf.errors import InputError
from noisegram.corpus.vectors import read_vectors
from noisegram.udfs.assembly import assemble
from noisegram.udfs.augmenter import Augmenter
from noisegram.udfs.buffers import TEXT, to_series
from noisegram.udfs.model import FittedModel
from noisegram.udfs.rejects import left_out_notes
from noisegram.udfs.screening import check_types, screen


class Backend(Protocol):
    def fit(self) -> FittedModel: ...
    def augment(self, augmenter: Augmenter) -> Any: ...
    def rejected(self) -> Any: ...


def backend_for(table: Any, model: FittedModel) -> Backend:
    libraries = {kind.__module__.partition(".")[0] for kind in type(table).__mro__}
    if isinstance(table, pa.Table):
        return ArrowBackend(table, model)
    if "pandas" in libraries and table.ndim == 2:
        return PandasBackend(table, model)
    if "pyspark" in libraries and hasattr(table, "sparkSession"):
        from noisegram.jobs.backend import SparkBackend

        return SparkBackend(table, model)
    raise InputError(
        f"Expected a Spark or pandas DataFrame or an Arrow table, not {type(table).__name__}."
    )


class ArrowBackend:
    def __init__(self, table: Any, model: FittedModel) -> None:
        model.recipe.clean.check_in_process()
        self.table, self.model = table, model
        self.roles = model.roles_in([str(name) for name in self._names()])
        columns = pa.table({name: self._column(name) for name in self.roles.values()})
        check_types(self.roles, columns.schema)
        self.fields = pa.table({role: columns[name] for role, name in self.roles.items()})

    def _names(self) -> list[Any]:
        return list(self.table.column_names)

    def _column(self, name: str) -> Any:
        column = self.table[name]
        try:
            column.validate(full=True)
        except pa.ArrowInvalid as error:
            raise InputError(f"Column {name!r} is damaged: {error}.") from None
        return column.cast(TEXT) if pa.types.is_string(column.type) else column

    def _take(self, rows: Any, columns: dict[str, Any], dropped: str | None) -> Any:
        """These rows of the table, with `columns` in place of its own or after them."""
        result = {}
        for name in self._names():
            own = self.table[name]
            if name in columns:
                is_narrow = pa.types.is_string(own.type)
                result[name] = columns[name].cast(own.type) if is_narrow else columns[name]
            elif name != dropped:
                is_view = pa.types.is_string_view(own.type)  # Arrow can't take from one.
                result[name] = (own.cast(TEXT) if is_view else own).take(rows)
        return pa.table(result | {name: columns[name] for name in columns if name not in result})

    def fit(self) -> FittedModel:
        return self.model.fitted_on_table(self.fields, read_vectors)

    def augment(self, augmenter: Augmenter) -> Any:
        made = assemble(augmenter, self.fields)
        for note in left_out_notes(made.rejects):
            warnings.warn(f"{note} Model.rejected() returns them.", stacklevel=3)
        added = dict(zip(made.added.column_names, made.added.columns, strict=True))
        return self._take(
            made.origins, {self.roles["text"]: made.text} | added, self.roles.get(SPLIT)
        )

    def rejected(self) -> Any:
        reasons = screen(self.fields, self.model.columns.threshold, 0).reason
        return self._take(
            np.flatnonzero(reasons.is_valid()), {REJECT_REASON: reasons.drop_null()}, None
        )


class PandasBackend(ArrowBackend):
    """Converts only the columns with a role, so that the others may hold anything."""

    def _names(self) -> list[Any]:
        return list(self.table.columns)

    def _column(self, name: str) -> Any:
        series = self.table.iloc[:, [str(own) for own in self._names()].index(name)]
        try:
            return pa.array(series, from_pandas=True)
        except (pa.ArrowException, UnicodeError) as error:
            raise InputError(
                f"Column {name!r} mixes types or holds broken text ({error}). Make it all text."
            ) from None

    def _take(self, rows: Any, columns: dict[str, Any], dropped: str | None) -> Any:
        own_names = {str(name): name for name in self._names()}
        result = self.table.take(rows).reset_index(drop=True)
        if dropped:
            result = result.drop(columns=dropped)
        for name, values in columns.items():
            own = own_names.get(name, name)
            is_text = name == self.roles["text"]
            result[own] = to_series(values, result[own].dtype) if is_text else values.to_pandas()
        return result
