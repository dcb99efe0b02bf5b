"""Stated limits. Input past one is refused; docs/inputs.md lists them."""

from noisegram.conf.errors import InputError

MIB = 1 << 20

MAX_TEXT_BYTES = 32 * MIB
MAX_LINE_CHARACTERS = 4 * MAX_TEXT_BYTES
MAX_MADE_BYTES = 512 * MIB  # of a text and its copies, which Spark holds as one row
MAX_CLASSES = 20_000
MAX_SPLITS = 20
MAX_COLUMNS = 2_000
MAX_COPIES = 256
MAX_STEPS = 256
MAX_GROWTH = 16
MAX_REPEAT_NUM = 10
MAX_RECIPE_BYTES = MIB
MAX_RECIPE_DEPTH = 20
MAX_SET_PAIRS = 1 << 16
MAX_DICTIONARY_BYTES = 16 * MIB
MAX_EVALUATED_BYTES = 1024 * MIB
MAX_WHOLE_FILE_BYTES = 256 * MIB
MAX_WORKBOOK_BYTES = 64 * MIB
MAX_SHEET_CELLS = 30_000_000
FAULTY_SHARE = 0.05  # of the rows, unless --max-rejected says otherwise
PROTECT_SECONDS = 2.0  # on a text, or on each MB of a longer one


def check_class_count(count: int) -> None:
    if count > MAX_CLASSES:
        raise InputError(
            f"The label column holds more than {MAX_CLASSES:,} classes, which is the limit. "
            "Check that --label names the column of classes, not ids or texts."
        )
