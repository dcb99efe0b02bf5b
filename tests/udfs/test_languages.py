import pyarrow as pa
import pytest
import regex
from helpers import canonical

import noisegram
from noisegram import noise
from noisegram.conf.keyboards import layouts
from noisegram.conf.languages import LANGUAGES, negations
from noisegram.conf.operators import OPERATORS


def outcomes(text, operator, **options):
    return set(noise([text] * 5000, 1, [operator], **options))


@pytest.mark.parametrize("name", layouts())
def test_each_layout_gives_its_letters_neighbours(name):
    letter = next(key for key in layouts()[name].plain[1][5:] if key.isalpha())
    near = set(layouts()[name].neighbours(1)[letter])
    assert near
    assert outcomes(letter, "typo_qwerty", keyboard=name, margin=1) == near


def test_there_are_at_least_twenty_layouts():
    assert len({layout.plain for layout in layouts().values()}) >= 20


@pytest.mark.parametrize(
    ("language", "letter", "near"),
    [
        ("en", "t", "5ryg"),
        ("de", "t", "5rzg"),
        ("fr", "a", "&zq"),
        ("uk", "ф", "йія"),
        ("en", "é", "3wrd"),
    ],
)
def test_the_language_picks_the_layout(language, letter, near):
    assert outcomes(letter, "typo_qwerty", language=language, margin=1) == set(near)


def test_the_language_picks_the_alphabet_and_the_word_sets():
    assert "ąx" in outcomes("x", "add_letter", language="Polish")
    assert outcomes("zwei und two", "word_swap", language="de") == {"2 & two"}


@pytest.mark.parametrize("language", LANGUAGES)
def test_negations_are_safe_in_every_language(language):
    for word in negations(language):
        for written in (word, f"{word.title()},", f"({word})"):
            noisy = noise([written] * 20, 1, list(OPERATORS), language=language)
            assert all(written.strip("(),") in text for text in noisy)


@pytest.mark.parametrize("language", ["en", "ru", "he", "none"])
@pytest.mark.parametrize(
    ("script", "word"),
    [
        ("Latin", "Water"),
        ("Cyrillic", "Хорошо"),
        ("Greek", "καλημέρα"),
        ("Hebrew", "שלום"),
        ("Arabic", "مرحبا"),
        ("Armenian", "բարեւ"),
        ("Devanagari", "किताब"),
        ("Tamil", "வணக்கம்"),
        ("Hangul", "감사합니다"),
        ("Thai", "อากาศดี"),
        ("Han", "今天天气很好"),
    ],
)
def test_no_letter_of_another_script_lands_in_a_word(script, word, language):
    noisy = noise([word] * 2000, 1, list(OPERATORS), language=language)
    assert word not in noisy
    assert not regex.findall(rf"(?V1)[\p{{L}}--\p{{scx={script}}}]", "".join(noisy))


def test_text_without_spaces_gets_noise_in_proportion_to_the_rate():
    text = "今天天气很好我们去公园" * 1000
    assert len(noise(text, 0.1, ["remove_letter"])) == pytest.approx(0.95 * len(text), rel=0.01)


def test_numbers_and_negations_inside_unspaced_text_stay():
    for noisy in noise(["我们不喜欢这个1299元的东西"] * 500, 1, language="zh"):
        assert "1299" in noisy
        assert "不" in noisy


def test_a_users_own_layout_and_tables(tmp_path):
    (tmp_path / "keys.yaml").write_text("plain: [abc, def]")
    assert outcomes("B", "typo_qwerty", keyboard=tmp_path / "keys.yaml", margin=1) == set("ACE")
    words = [["sofa", "Couch"], ["किताब", "पुस्तक"]]
    assert outcomes("Sofa! किताब grey", "word_swap", word_sets=words) == {"Couch! पुस्तक gray"}
    assert outcomes("a", "char_swap", look_alikes=[["a", "@"]]) == {"@"}


def test_the_language_may_come_from_a_column(spark):
    languages = ["deu", "en-GB", None, "tlh"]
    expected = ["2 ten", "zwei 10", "zwei 10", "zwei ten"]
    assert noise(["zwei ten"] * 4, 1, ["word_swap"], language=languages) == expected

    table = pa.table({"text": ["zwei ten"] * 4, "lang": languages})
    step = {"noise": {"rate": 1, "operators": ["word_swap"]}}
    recipe = {"keep_original": False, "variants": [{"name": "n", "steps": [step]}]}
    output = noisegram.augment(table, recipe, language_column="lang")
    assert output["text"].to_pylist() == expected
    on_spark = noisegram.augment(spark.createDataFrame(table), recipe, language_column="lang")
    assert canonical(on_spark) == canonical(output)
