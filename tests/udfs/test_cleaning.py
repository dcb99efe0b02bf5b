import pyarrow as pa
import pytest

from noisegram.conf.cleaning import Cleaning
from noisegram.udfs.cleaning import cleaner_for


def clean(text, language="en", **settings):
    cleaner = cleaner_for(Cleaning(**settings), language)
    return cleaner.clean(pa.array([text], pa.large_string()))[0].as_py()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://example.org/a?b=1, www.example.net and (example.com/x)", "see"),
        ("#Great #guitar", "great guitar"),
        ("it is the best of them", "good"),
        ("goooood nooo looove", "good no love"),
        ("nice :) bad:((( (see above): <3", "nice smile bad sad see love"),
        ("👍🏽", "thumbs_up_sign"),
        ("I don't, can’t, won't; dont", "not not not not"),
        ("they're Bob's, I'd've played", "bob play"),
        ("mice were running", "mous run"),
        ("never nothing no nor", "never nothing no nor"),
        ("well-made.Cheap", "well make cheap"),
        ("cafe\u0301 CAFÉ", "café café"),
        ("the ... of", ""),
    ],
)
def test_english(text, expected):
    assert clean(text) == expected


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Die Häuser sind nicht schön", "haus nicht schon"),
        ("fr", "L'hôtel n'est pas propre", "hôtel ne pas propr"),
        ("ru", "Они не книги", "не книг"),
        ("none", "The mice", "the mice"),
    ],
)
def test_the_language_is_a_setting(language, text, expected):
    assert clean(text, language) == expected


def test_each_part_can_be_changed():
    assert clean("mice running", stem=False) == "mouse run"
    assert clean("mice running", stem=False, lemmatise=False) == "mice running"
    assert clean("Amazon delivery", extra_stop_words=["amazon"]) == "deliveri"


@pytest.mark.parametrize("unit", ["a", "a.", "a'd", ":)", "a@", "ab://"])
def test_a_megabyte_word_is_cleaned(unit):
    assert clean(f"guitar {unit * (1_000_000 // len(unit))}").startswith("guitar")
