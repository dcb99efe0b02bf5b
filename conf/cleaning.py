"""A recipe's `clean` block."""

from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator

from noisegram.conf.errors import InputError
from noisegram.conf.files import read_lines
from noisegram.conf.schema import Settings


class Cleaning(Settings):
    backend: Literal["builtin", "sparknlp"] = "builtin"
    write: bool = False
    lemmatise: bool = True
    stem: bool = True
    extra_stop_words: tuple[str, ...] = ()
    lemma_dictionary: tuple[str, ...] = ()  # a line for each lemma: "be->am are is"
    lemma_model: str | None = None

    @property
    def needs_spark(self) -> bool:
        return self.backend == "sparknlp"

    def check_in_process(self) -> None:
        if self.needs_spark:
            raise InputError(
                "The sparknlp back end runs on Spark only: use augment, or a Spark DataFrame."
            )

    @classmethod
    def spell_out(cls, given: Any) -> Any:
        if isinstance(given, dict) and given.get("backend") == "sparknlp":
            return {"write": True} | given
        return super().spell_out(given)

    @field_validator("lemma_dictionary", mode="before")
    @classmethod
    def _read_dictionary(cls, given: Any, info: ValidationInfo) -> Any:
        return read_lines(given, info)

    @field_validator("lemma_dictionary")
    @classmethod
    def _tidy_dictionary(cls, lines: tuple[str, ...]) -> tuple[str, ...]:
        """In lower case, as the tokens are by then."""
        entries = []
        for number, line in enumerate(lines, start=1):
            lemma, _, forms = (part.split() for part in line.lower().partition("->"))
            if line.strip() and not (lemma and forms and line.count("->") == 1):
                raise ValueError(f"line {number} should be a lemma and its forms: be -> am are is")
            entries += [f"{'_'.join(lemma)}->{' '.join(forms)}"] if forms else []
        return tuple(entries)

    @model_validator(mode="after")
    def _fits_its_backend(self) -> Self:
        sources = bool(self.lemma_dictionary) + bool(self.lemma_model)
        if sources and not (self.needs_spark and self.lemmatise):
            raise ValueError(
                "`lemma_dictionary` and `lemma_model` need `backend: sparknlp` and `lemmatise`."
            )
        if sources > 1:
            raise ValueError("give `lemma_dictionary` or `lemma_model`, not both.")
        if self.needs_spark and not self.write:
            raise ValueError(
                "Spark NLP cleans whole texts, so its terms can't be matched to the words as they "
                "were written. Drop `write: false`."
            )
        return self
