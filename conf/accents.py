"""Letters with accents, and the same letters without."""

import unicodedata
from functools import cache

# Latin and Greek. In Cyrillic, й is a letter of its own, and only ё is written without its dots.
_RANGES = [range(0xC0, 0x250), range(0x386, 0x3CF), range(0x1E00, 0x1F00)]
_WITHOUT_DECOMPOSITION = dict(zip("øØłŁđĐıёЁ", "oOlLdDiеЕ", strict=True))


@cache
def plain_letters() -> dict[str, str]:
    letters = filter(str.isalpha, (chr(code) for codes in _RANGES for code in codes))
    bases = {letter: unicodedata.normalize("NFD", letter)[0] for letter in letters}
    return {
        letter: base for letter, base in bases.items() if base != letter
    } | _WITHOUT_DECOMPOSITION
