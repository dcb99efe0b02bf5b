"""The languages that `language` accepts, with their keyboards and word lists."""

from typing import NamedTuple

from noisegram.conf.errors import InputError, suggest
from noisegram.conf.shipped import table_rows

NO_LANGUAGE = "none"


class Language(NamedTuple):
    name: str  # Snowball's, where it has a stemmer
    keyboard: str
    other_codes: str


LANGUAGES = {
    "ar": Language("arabic", "arabic", "ara arb"),
    "bg": Language("bulgarian", "bulgarian", "bul"),
    "ca": Language("catalan", "spanish", "cat"),
    "cs": Language("czech", "czech", "ces cze"),
    "da": Language("danish", "danish", "dan"),
    "de": Language("german", "qwertz", "deu ger"),
    "el": Language("greek", "greek", "ell gre"),
    "en": Language("english", "qwerty", "eng"),
    "es": Language("spanish", "spanish", "spa"),
    "fa": Language("persian", "persian", "fas per pes"),
    "fi": Language("finnish", "nordic", "fin"),
    "fr": Language("french", "azerty", "fra fre"),
    "he": Language("hebrew", "hebrew", "heb"),
    "hi": Language("hindi", "hindi", "hin"),
    "hu": Language("hungarian", "hungarian", "hun"),
    "hy": Language("armenian", "armenian", "hye arm"),
    "id": Language("indonesian", "qwerty", "ind"),
    "it": Language("italian", "italian", "ita"),
    "ja": Language("japanese", "qwerty", "jpn"),
    "ka": Language("georgian", "georgian", "kat geo"),
    "nb": Language("norwegian", "norwegian", "no nob nor"),
    "nl": Language("dutch", "qwerty", "nld dut"),
    "pl": Language("polish", "polish", "pol"),
    "pt": Language("portuguese", "portuguese", "por"),
    "ro": Language("romanian", "romanian", "ron rum"),
    "ru": Language("russian", "russian", "rus"),
    "sv": Language("swedish", "nordic", "swe"),
    "th": Language("thai", "thai", "tha"),
    "tr": Language("turkish", "turkish", "tur"),
    "uk": Language("ukrainian", "ukrainian", "ukr"),
    "zh": Language("chinese", "qwerty", "zho chi cmn"),
    NO_LANGUAGE: Language(NO_LANGUAGE, "qwerty", ""),
}
_CODES = {
    spelling: code
    for code, language in LANGUAGES.items()
    for spelling in (code, language.name, *language.other_codes.split())
}


def find_language(name: str) -> str | None:
    """Takes `de`, `deu`, `German` or `de-AT`."""
    return _CODES.get(name.strip().lower().replace("_", "-").partition("-")[0])


def language_code(name: str) -> str:
    if code := find_language(name):
        return code
    raise InputError(f"unknown language {name!r}. {suggest(name, [NO_LANGUAGE, *LANGUAGES])}")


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
