"""How to read the input files."""

from dataclasses import dataclass

from noisegram.conf.columns import Columns
from noisegram.conf.errors import InputError, suggest

FORMATS = ["parquet", "jsonl", "json", "csv", "tsv", "xlsx", "fasttext", "lines", "delta"]


@dataclass(frozen=True)
class Reading:
    columns: Columns
    format: str | None = None
    encoding: str = "utf-8"
    names: tuple[str, ...] = ()  # of the columns, where a file has no header
    keep: tuple[str, ...] | None = None
    where: str | None = None
    sheet: str | None = None
    keeps_blank_lines: bool = False  # of plain text, so that results line up with the file
    names_files: bool = False  # in a column of its own

    def __post_init__(self) -> None:
        if self.format and self.format not in FORMATS:
            raise InputError(f"Unknown --format {self.format!r}. {suggest(self.format, FORMATS)}")

    @property
    def takes_any_ending(self) -> bool:
        return self.format not in (None, "", "delta")

    @property
    def asked(self) -> list[str]:
        """The columns that have a role, then those to keep."""
        return [*self.columns.wanted, *(self.keep or ())]
