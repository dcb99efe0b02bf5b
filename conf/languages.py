"""The languages that `language` accepts, and their word lists."""

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.shipped import table_rows

NO_LANGUAGE = "none"

# The names are Snowball's where it has a stemmer.
NAMES = {
    "ar": "arabic",
    "bg": "bulgarian",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "es": "spanish",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "he": "hebrew",
    "hi": "hindi",
    "hu": "hungarian",
    "hy": "armenian",
    "id": "indonesian",
    "it": "italian",
    "ja": "japanese",
    "ka": "georgian",
    "nb": "norwegian",
    "nl": "dutch",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sv": "swedish",
    "th": "thai",
    "tr": "turkish",
    "uk": "ukrainian",
    "zh": "chinese",
    NO_LANGUAGE: NO_LANGUAGE,
}
_CODES = (
    {name: code for code, name in NAMES.items()} | {code: code for code in NAMES} | {"no": "nb"}
)


def language_code(name: str) -> str:
    """Takes `de`, `German` or `de-AT`."""
    code = _CODES.get(name.strip().lower().replace("_", "-").partition("-")[0])
    if code is None:
        raise InputError(f"unknown language {name!r}. {suggest(name, NAMES)}")
    return code


def _rows(table: str, language: str) -> list[list[str]]:
    return [words for code, *words in table_rows(table) if code == language]


def negations(language: str) -> set[str]:
    return {word for words in _rows("negations", language) for word in words}


def stop_words(language: str) -> set[str]:
    """Negations are left out: they carry the sentiment."""
    return {word for words in _rows("stop_words", language) for word in words} - negations(language)


def word_sets(language: str) -> list[list[str]]:
    """Sets of words that people write for each other."""
    return _rows("word_sets", language)
