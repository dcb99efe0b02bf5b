"""What every block of settings shares: no unknown keys, and errors that people can act on."""

from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.files import SettingsFile


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        given = cls.spell_out(given)
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(str(key), cls.model_fields)}")
        return given

    @classmethod
    def spell_out(cls, given: Any) -> Any:
        """Turns a short form into a mapping. A YAML key with nothing after it means defaults."""
        return {} if given in ("", None) else given

    @classmethod
    def check(cls, given: Any, source: str, folder: SettingsFile | None = None) -> Self:
        """Validates `given`, or raises one InputError that names `source` and the first fault.

        Files that the settings name are looked for in `folder`.
        """
        try:
            return cls.model_validate(given, context=folder)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(str(part) for part in fault["loc"])
            if fault["type"] == "value_error":
                reason = str(fault["ctx"]["error"])
            elif fault["type"] == "missing":
                reason = "this key is required."
            elif fault["type"] == "model_type":
                reason = "should be a block of `key: value` lines."
            else:
                value = fault["input"]
                shown = f", not {value}" if isinstance(value, str | int | float) else ""
                reason = f"{fault['msg'].removeprefix('Input ')}{shown}."
            raise InputError(f"{source}: {place + ': ' if place else ''}{reason}") from None
