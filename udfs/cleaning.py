"""The paper's cleaning: from a word as it was written to its terms."""

import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import pyarrow as pa
import pyarrow.compute as pc
import regex
import simplemma
import Stemmer
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from noisegram.conf.cleaning import Cleaning
from noisegram.conf.languages import LANGUAGES, negations, stop_words
from noisegram.conf.shipped import table_rows
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.words import split_words

CACHED_WORDS = 1 << 17
# Longer runs of letters are not words, and would only fill the vocabulary.
LONGEST_TERM = 100

_DOMAINS = "|".join(table_rows("domains")[0])
_URL_MARK = regex.compile(rf"://|\bwww\.|(?<=\w)\.(?:{_DOMAINS})\b")
_URL_START = regex.compile(r"[a-z0-9_.@+-]*", regex.REVERSE)
_TOKEN = regex.compile(r"(?P<emoji>[\p{Emoji_Presentation}❤☹☺])|[\p{L}\p{N}][\p{L}\p{M}\p{N}']*")
_ELONGATION = regex.compile(r"(\p{L})\1{2,}")
_EMOTICONS = {
    emoticon: word for word, *emoticons in table_rows("emoticons") for emoticon in emoticons
}
_EMOTICON = "|".join(
    regex.escape(emoticon) for emoticon in sorted(_EMOTICONS, key=len, reverse=True)
)
# Alone, or after a word as in "great:)", but not the "):" of "(see above):".
_ENDING_EMOTICON = regex.compile(rf"(?:^|(?=[:;<]))({_EMOTICON})(?:(?<=\))\)*|(?<=\()\(*)?[.,!?]*$")
_IRREGULAR = {"can't": "can", "cannot": "can", "won't": "will", "shan't": "shall", "ain't": "is"}
_ENDINGS = {"re": "are", "ve": "have", "ll": "will", "d": "would", "m": "am", "s": ""}


class Cleaner:
    """Cleans each distinct word once. Get one from `cleaner_for`."""

    def __init__(self, settings: Cleaning, language: str) -> None:
        self.language = language
        self.negations = negations(language)
        self.stop_words = stop_words(language) | {
            word.lower() for word in settings.extra_stop_words
        }
        self.has_dictionary = language in SUPPORTED_LANGUAGES
        self.lemmatises = settings.lemmatise and self.has_dictionary
        self.lemmatiser = simplemma.Lemmatizer(cache_max_size=0)
        name = LANGUAGES[language].name
        stems = settings.stem and name in Stemmer.algorithms()
        self.stemmer = Stemmer.Stemmer(name, 0) if stems else None
        self._cached_terms = lru_cache(CACHED_WORDS)(self.terms)
        self._cached_token_terms = lru_cache(CACHED_WORDS)(self._token_terms)

    def terms_of(self, words: pa.Array) -> pa.Array:
        """A list of terms for each word."""
        terms = [
            self._cached_terms(word) if len(word) <= LONGEST_TERM else self.terms(word)
            for word in words.to_pylist()
        ]
        return pa.array(terms, pa.large_list(TEXT))

    def documents(self, texts: pa.Array) -> pa.Array:
        """A list of terms for each text."""
        words = split_words(texts)
        terms = self.terms_of(words.vocabulary).take(words.ids)
        return pa.LargeListArray.from_arrays(terms.offsets.take(words.offsets), terms.values)

    def clean(self, texts: pa.Array) -> pa.Array:
        return pc.binary_join(self.documents(texts), pa.scalar(" ", TEXT))

    def terms(self, word: str) -> tuple[str, ...]:
        if word.isascii() and word.isalpha() and word not in _EMOTICONS:
            tokens = [word.lower()]
        else:
            tokens = list(self._tokens(word))
        short = (token for token in tokens if len(token) <= LONGEST_TERM)
        return tuple(term for token in short for term in self._cached_token_terms(token))

    def _tokens(self, word: str) -> Iterator[str]:
        emoticon = _ENDING_EMOTICON.search(word, pos=max(len(word) - LONGEST_TERM, 0))
        rest = word[: emoticon.start()] if emoticon else word
        rest = unicodedata.normalize("NFC", rest.replace("İ", "i").replace("’", "'").lower())
        if (mark := _URL_MARK.search(rest)) and (url := _URL_START.match(rest, 0, mark.start())):
            rest = rest[: url.start()]
        for token in _TOKEN.finditer(rest):
            if not token["emoji"]:
                yield token[0].rstrip("'")
            elif name := unicodedata.name(token[0], "").lower():
                yield "" if name.startswith(("emoji mod", "regional")) else name.replace(" ", "_")
        if emoticon:
            yield _EMOTICONS[emoticon[1]]

    def _token_terms(self, token: str) -> tuple[str, ...]:
        parts = self._expand(self._shorten(token))
        return tuple(self._root(part) for part in parts if part and part not in self.stop_words)

    def _shorten(self, token: str) -> str:
        """Cuts each run of a letter to two or one, whichever makes a word: "goood", "sooo"."""
        parts = _ELONGATION.split(token)
        runs = len(parts) // 2
        if not runs:
            return token
        if self.has_dictionary and runs <= 3:
            for lengths in [(3,) * runs, *product((2, 1), repeat=runs)]:
                letters = iter(lengths)
                spelling = "".join(
                    part * next(letters) if index % 2 else part for index, part in enumerate(parts)
                )
                if simplemma.is_known(spelling, self.language):
                    return spelling
        return _ELONGATION.sub(r"\1\1", token)

    def _expand(self, token: str) -> list[str]:
        if self.language != "en":
            return ["ne" if f"{part}'" in self.negations else part for part in token.split("'")]
        if token.endswith("nt") and token in self.negations:
            token = token[:-1] + "'t"
        if token in _IRREGULAR or token.endswith("n't"):
            return [_IRREGULAR.get(token, token[:-3]), "not"]
        start, _, ending = token.rpartition("'")
        return [*self._expand(start), _ENDINGS[ending]] if start and ending in _ENDINGS else [token]

    def _root(self, token: str) -> str:
        if token in self.negations or "_" in token:
            return token
        if self.lemmatises:
            # A term is one word, and a few lemmas are several.
            token = "_".join(self.lemmatiser.lemmatize(token, self.language).lower().split())
        return str(self.stemmer.stemWord(token) or token) if self.stemmer else token


class _AfterSparkNlp(Cleaner):
    """Its words are terms already."""

    def terms(self, word: str) -> tuple[str, ...]:
        return (word,) if len(word) <= LONGEST_TERM else ()


@lru_cache(maxsize=32)
def _cleaner(settings: Cleaning, language: str, thread: int) -> Cleaner:
    return (_AfterSparkNlp if settings.needs_spark else Cleaner)(settings, language)


def cleaner_for(settings: Cleaning, language: str) -> Cleaner:
    """Its cache outlives a task. Each thread has its own, since stemmers keep state."""
    return _cleaner(settings, language, threading.get_ident())
