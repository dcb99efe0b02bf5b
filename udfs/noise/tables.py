"""The look-up tables that the operators use, for one language and keyboard."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache
from typing import Any

from noisegram.conf.accents import plain_letters
from noisegram.conf.keyboards import FALLBACKS, Layout, key_kind, layouts
from noisegram.conf.languages import LANGUAGES, negations, word_sets
from noisegram.conf.noise import Typing
from noisegram.conf.shipped import table_rows
from noisegram.udfs.noise import rules
from noisegram.udfs.noise.lexicon import Entry
from noisegram.udfs.unicode import SCRIPT, SCRIPT_SHIFT, unit_of


@cache
def _script(character: str) -> int:
    return (unit_of(ord(character)) & SCRIPT) >> SCRIPT_SHIFT


class Tables:
    """`habits` has the fitted weights of keys and letters. Without them, all are equally likely."""

    def __init__(self, settings: Typing, language: str, habits: dict[str, Any]) -> None:
        self.settings, self.language, self.habits = settings, language, habits
        chosen = settings.keyboard or LANGUAGES[language].keyboard
        own = layouts()[chosen] if isinstance(chosen, str) else chosen
        self.layouts: dict[int, Layout] = {
            Counter(map(_script, layout.alphabet)).most_common(1)[0][0]: layout
            for layout in [*(layouts()[name] for name in FALLBACKS), own]
        }

    def entries(self, operators: Collection[str]) -> Iterator[Entry]:
        """Leaves out the large tables that none of these operators reads."""
        yield from (Entry(rules.NEGATION, word) for word in sorted(negations(self.language)))
        yield from (Entry(rules.DOMAIN, domain) for domain in table_rows("domains")[0])
        yield from self._alphabets()
        yield from self._neighbours()
        own_tables: dict[str, Callable[[], Iterable[Entry]]] = {
            "char_swap": self._look_alikes,
            "word_swap": self._word_sets,
            "strip_accents": self._plain_letters,
            "misspell": self._misspellings,
            "ocr": self._misreadings,
        }
        for operator, entries in own_tables.items():
            if operator in operators:
                yield from entries()

    def _alphabets(self) -> Iterator[Entry]:
        weights = self.habits.get("inserted letters", {}) if self.language == "en" else {}
        for script, layout in self.layouts.items():
            letters = {
                key: weights.get(key, 1) for key in layout.alphabet if _script(key) == script
            }
            if script:  # 0 lumps all other scripts together.
                yield Entry(rules.ALPHABET, chr(script), letters)

    def _neighbours(self) -> Iterator[Entry]:
        weights = self.habits.get("keys", {})
        for script, layout in self.layouts.items():
            found = {}
            for letter, near in layout.neighbours(self.settings.margin).items():
                keys = [key for key in near if not key.isalpha() or _script(key) == script]
                if keys and _script(letter) == script:
                    found[letter] = {key: weights.get(key_kind(key, near[key]), 1) for key in keys}
            # A letter with an accent is typed on the plain letter's key.
            accented = {
                letter: found[base] for letter, base in plain_letters().items() if base in found
            }
            for letter, choices in (accented | found).items():
                if others := {key: weight for key, weight in choices.items() if key != letter}:
                    yield Entry(rules.NEIGHBOUR, letter, others)

    def _look_alikes(self) -> Iterator[Entry]:
        return _sets(rules.LOOK_ALIKE, [*table_rows("look_alikes"), *self.settings.look_alikes])

    def _word_sets(self) -> Iterator[Entry]:
        own = [
            [word.lower().replace("’", "'") for word in words] for words in self.settings.word_sets
        ]
        return _sets(rules.WORD_SET, [*word_sets(self.language), *own])

    def _plain_letters(self) -> Iterator[Entry]:
        return (
            Entry(rules.PLAIN_LETTER, letter, {base: 1}) for letter, base in plain_letters().items()
        )

    def _misspellings(self) -> Iterator[Entry]:
        """The fitted rules are for English. In any language, doubled letters get undone."""
        letters = (letter for layout in self.layouts.values() for letter in layout.alphabet)
        found = {2 * letter: {letter: 100} for letter in letters}
        if self.language == "en":
            for text, *choices in table_rows("misspellings"):
                weighted = (choice.split(":") for choice in choices)
                found[text.replace("_", rules.EDGE)] = {
                    new: int(weight) for new, weight in weighted
                }
        return _rewrites(
            Entry(rules.MISSPELLING, text, new, sum(new.values())) for text, new in found.items()
        )

    def _misreadings(self) -> Iterator[Entry]:
        """Misreadings of two characters are rarer to come by, so they weigh more."""
        entries = _sets(rules.MISREADING, table_rows("ocr"))
        return _rewrites(entry._replace(weight=len(entry.text) ** 2) for entry in entries)


def _sets(table: int, sets: Iterable[Sequence[str]]) -> Iterator[Entry]:
    others: dict[str, dict[str, float]] = {}
    for members in sets:
        for member in members:
            others.setdefault(member, {}).update((other, 1) for other in members if other != member)
    return (Entry(table, member, choices) for member, choices in others.items() if choices)


def _rewrites(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Adds an empty entry for each beginning of a rule, so that a search knows when to stop."""
    by_text = {entry.text: entry for entry in entries}
    for text, entry in list(by_text.items()):
        for size in range(1, len(text)):
            by_text.setdefault(text[:size], Entry(entry.table, text[:size]))
    return iter(by_text.values())
