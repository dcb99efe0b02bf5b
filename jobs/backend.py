"""The Python API on a Spark DataFrame. It changes no setting of the caller's session."""

import pyarrow as pa
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import to_arrow_type

from noisegram.jobs.faults import user_fault
from noisegram.jobs.fit import fit_model
from noisegram.jobs.frames import augment_frame, rejected_frame, with_cleaning
from noisegram.udfs.augmenter import Augmenter
from noisegram.udfs.model import FittedModel
from noisegram.udfs.screening import check_types


class SparkBackend:
    def __init__(self, frame: DataFrame, model: FittedModel) -> None:
        self.frame, self.model = frame, model
        self.roles = model.roles_in(frame.columns)
        types = {name: to_arrow_type(frame.schema[name].dataType) for name in self.roles.values()}
        check_types(self.roles, pa.schema(types))

    def _cleaned(self) -> DataFrame:
        return with_cleaning(self.frame, self.roles, self.model.recipe)

    def fit(self) -> FittedModel:
        try:
            return fit_model(self._cleaned(), self.roles, self.model)
        except PySparkException as error:
            raise user_fault(str(error)) or error from None

    def augment(self, augmenter: Augmenter) -> DataFrame:
        return augment_frame(self._cleaned(), self.roles, augmenter)

    def rejected(self) -> DataFrame:
        return rejected_frame(self.frame, self.roles, self.model)
