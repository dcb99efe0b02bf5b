"""Which input columns play which role, and the names of the columns that we add."""

from collections.abc import Sequence

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.schema import Settings

LABEL = "label"
LABELS = "labels"
SPLIT = "split"
SOURCE = "aug_source"
VARIANT = "aug_variant"
COPY = "aug_copy"
FILE = "aug_file"
REJECT_REASON = "aug_reason"
# Where a reader puts a record that it could not parse.
UNPARSED = "aug_unparsed"

TRAIN = "train"
VALIDATION = "validation"


def fold(name: str) -> str:
    """What is left of a column name when case and outer spaces are ignored."""
    return name.strip().casefold()


def flag_for(role: str) -> str:
    return "--language-column" if role == "language" else f"--{role}"


def check_free(names: Sequence[str], added: set[str]) -> None:
    for name in names:
        if fold(name) in added:
            raise InputError(
                f"The input already has a column {name!r}, which the output would replace. "
                "Rename it, or leave it out by listing the others with --keep."
            )


class Columns(Settings):
    """The user's choice. `label` None takes `label` or `labels` if there is one; "" takes none."""

    text: str = "text"
    label: str | None = None
    rating: str | None = None
    threshold: float = 3.0
    id: str | None = None
    language_column: str | None = None

    @property
    def wanted(self) -> list[str]:
        """Every name that has a role if the input has it."""
        labels = [LABEL, LABELS] if self.label is None and not self.rating else [self.label]
        return [
            name
            for name in [self.text, *labels, self.rating, self.id, self.language_column, SPLIT]
            if name
        ]

    def roles(self, names: Sequence[str], needs_labels: bool) -> dict[str, str]:
        """Like `choose`, and checks that the output's own columns are free."""
        added = {SOURCE, VARIANT, COPY, UNPARSED, *([LABEL] if self.rating else [])}
        check_free(names, added)
        return self.choose(names, needs_labels, "The input")

    def choose(self, names: Sequence[str], needs_labels: bool, source: str) -> dict[str, str]:
        """Maps each role in play (text, label, rating, id, language, split) to its column."""
        if self.rating and self.label:
            raise InputError("--rating makes the labels, so give --rating or --label, not both.")
        label = self.label
        if label is None and not self.rating:
            label = next((name for name in (LABEL, LABELS) if name in names), None)
        chosen = {
            "text": self.text,
            "label": label or None,
            "rating": self.rating,
            "id": self.id,
            "language": self.language_column,
        }
        roles = {role: name for role, name in chosen.items() if name is not None}
        for role, name in roles.items():
            if name not in names:
                raise InputError(
                    f"{source} has no column {name!r}. Name the {role} column with "
                    f"{flag_for(role)}. {suggest(name, names)}"
                )
        if needs_labels and not label and not self.rating:
            raise InputError(
                f"{source} has no label column, and the recipe needs classes. Name one with "
                f"--label or --rating, or use --recipe noise. {suggest(LABEL, names)}"
            )
        if self.text in (label, self.rating):
            raise InputError(f"Column {self.text!r} can't be both the text and the label.")
        return roles | {fold(name): name for name in names if fold(name) == SPLIT}
