import gzip
import json
import re

import pytest
from helpers import BIN, output_rows, run_program, snapshot
from hypothesis import given
from hypothesis import strategies as st

from noisegram.conf.operators import NOISEMIX_OPERATORS
from noisegram.corpus.lines import split_labels

LINES = "".join(
    f"__label__a{n % 3} __label__Their Why is loaf number {n} so very flat?\n" for n in range(50)
)


def only(tmp_path, **chosen):
    """A config.json in which all but the chosen operators are switched off."""
    config = {"KEYBOARD_LAYOUT": "qwerty", "LANGUAGE": "en"}
    for operator in NOISEMIX_OPERATORS:
        block = config.setdefault(f"{operator.level.upper()}_PERTURBATION", {})
        block[operator.name.upper()] = chosen.pop(operator.name, {"ENABLED": False})
    config["WORD_PERTURBATION"] |= chosen.pop("word", {})
    config["SENTENCE_PERTURBATION"] |= chosen.pop("sentence", {})
    (tmp_path / "config.json").write_text(json.dumps(config))
    return ["--config", "config.json"]


def mixed(cli, tmp_path, text, *flags):
    (tmp_path / "in.txt").write_bytes(text.encode())
    status, out, err = cli("mix", "in.txt", "--print", *flags)
    assert (status, err) == (0, "")
    return out


def test_noisemixs_own_command_line(cli, tmp_path):
    (tmp_path / "in.txt").write_text(LINES)
    assert cli("mix", "in.txt", "-format", "fastText", "-versions", "3").status == 0
    written = (tmp_path / "in.txt.nmx").read_text().splitlines()
    assert len(set(written) - set(LINES.splitlines())) == 150
    assert cli("mix", "--print", "4", "in.txt", "-versions", "3").out.splitlines() == written[:4]
    assert cli("mix", "--print", "in.txt", "-versions", "3").out.splitlines() == written
    kept = cli("mix", "in.txt", "--keep-original", "-versions", "3", "-o", "-").out.splitlines()
    assert kept[::4] == LINES.splitlines()
    assert cli("mix", "in.txt", "--print", "--seed", "1").out.splitlines() != written[::3]


def test_the_spark_job_gives_the_same_noise(spark, cli, tmp_path):
    lines = mixed(
        cli, tmp_path, LINES + "in the __label__x middle of it\n", "-versions", "2", "--seed", "5"
    )
    flags = ["--recipe", "noisemix", "--copies", "2", "--seed", "5"]
    assert cli("augment", "in.txt", *flags, "-o", "out").status == 0
    rows = [(row["text"], row["labels"]) for row in output_rows("out") if row["aug_copy"]]
    assert sorted(rows) == sorted(map(split_labels, lines.splitlines()))


tokens = st.sampled_from(["__label__a", "__label__There", "word", "there", " ", " ", "\t"])
endings = st.sampled_from(["\n", "\r\n"])


@given(st.lists(st.tuples(st.lists(tokens | st.text(max_size=4), max_size=8), endings), max_size=5))
def test_labels_and_lines_survive(cli, tmp_path, lines):
    text = "".join("x" + "".join(parts) + ending for parts, ending in lines)
    text += "__label__only\n\n __label__z last __label__y"
    before, after = (
        re.split("\r\n|\r|\n", version) for version in (text + "\n", mixed(cli, tmp_path, text))
    )
    assert [split_labels(line)[1] for line in after] == [split_labels(line)[1] for line in before]


def test_with_every_frequency_at_zero_the_bytes_stay(cli, tmp_path):
    text = "__label__a\t two  spaces \r\n\nlast word __label__b __label__c\n"
    assert mixed(cli, tmp_path, text, *only(tmp_path, add_letter={"FREQUENCY": 0})) == text


def test_frequency_repeats_and_the_least_length(cli, tmp_path):
    flags = only(tmp_path, remove_letter={"FREQUENCY": 0.5, "REPEAT_NUM": 2}, word={"MIN_LEN": 4})
    words = mixed(cli, tmp_path, "abc abcdef " * 10_000, *flags).split()
    assert set(words[::2]) == {"abc"}
    shares = [sum(len(word) == size for word in words[1::2]) / 10_000 for size in (6, 5, 4)]
    assert shares == pytest.approx([0.25, 0.5, 0.25], abs=0.02)


@pytest.mark.parametrize(("most", "sizes"), [(0, {6}), (1, {5, 7}), (2, {6})])
def test_max_perturbation_bounds_the_distinct_operators(cli, tmp_path, most, sizes):
    always = {"FREQUENCY": 1}
    flags = only(tmp_path, remove_letter=always, add_letter=always, word={"MAX_PERTURBATION": most})
    assert set(map(len, mixed(cli, tmp_path, "abcdef " * 500, *flags).split())) == sizes


def test_sentence_operators_are_tried_once_a_line(cli, tmp_path):
    flags = only(tmp_path, remove_space={"FREQUENCY": 1}, sentence={"MIN_LEN": 3})
    lines = mixed(cli, tmp_path, "one two\n" + "word " * 50 + "\n", *flags).splitlines()
    assert [len(line.split()) for line in lines] == [2, 49]


def test_the_thesis_flips_any_letters_adds_capitals_and_spares_no_negation(cli, tmp_path):
    flipped = mixed(cli, tmp_path, "not " * 200, *only(tmp_path, flip_letters={"FREQUENCY": 1}))
    assert set(flipped.split()) == {"ont", "nto", "ton"}
    added = mixed(cli, tmp_path, "word " * 200, *only(tmp_path, add_letter={"FREQUENCY": 1}))
    assert {word.islower() for word in added.split()} == {True, False}


def test_cumulative_versions_build_on_each_other(cli, tmp_path):
    flags = [*only(tmp_path, remove_letter={"FREQUENCY": 1}), "-versions", "3"]
    assert list(map(len, mixed(cli, tmp_path, "abcdefgh", *flags).split())) == [7, 7, 7]
    assert list(map(len, mixed(cli, tmp_path, "abcdefgh", *flags, "--cumulative").split())) == [
        7,
        6,
        5,
    ]


def test_pipes_and_gzip_need_no_java(cli, tmp_path):
    piped = run_program(BIN / "noisegram", "mix", "-", stdin=LINES, JAVA_HOME="/nowhere")
    (tmp_path / "in.gz").write_bytes(gzip.compress(LINES.encode()))
    assert cli("mix", "in.gz", "-o", "out.gz").status == 0
    assert piped.out == gzip.decompress((tmp_path / "out.gz").read_bytes()).decode() != LINES
    assert piped.out.count("\n") == 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("missing.txt", "Can't read missing.txt"),
        ("in.txt", "in.txt.nmx exists. Add --overwrite"),
        ("in.txt -o in.txt --overwrite", "is the input"),
        ("in.txt -o nowhere/out", "Can't write in"),
        ("in.txt -format csv", "reads -format fastText or lines"),
        ("in.txt --print -versions 999", "less than or equal to 256"),
        ("in.txt --print --config in.txt", "is not valid JSON"),
        ("in.txt --print --config typo.json", "Did you mean 'add_letter'"),
        ("latin.txt -o in.txt.nmx --overwrite", "--encoding"),
    ],
)
def test_bad_input_changes_nothing(cli, tmp_path, arguments, message):
    (tmp_path / "in.txt").write_text(LINES)
    (tmp_path / "in.txt.nmx").write_text("earlier")
    (tmp_path / "latin.txt").write_bytes(b"fine words\n" * 30_000 + b"caf\xe9")
    (tmp_path / "typo.json").write_text('{"WORD_PERTURBATION": {"ADD_LETER": {}}}')
    before = snapshot(tmp_path)
    status, _, err = cli("mix", *arguments.split())
    assert status == 2
    assert message in err
    assert snapshot(tmp_path) == before


def test_repeated_edits_never_empty_a_word(cli, tmp_path):
    often = {"FREQUENCY": 1, "REPEAT_NUM": 10}
    word = {"MAX_PERTURBATION": 9, "MIN_LEN": 0, "SPLIT_WORD": often}
    flags = only(tmp_path, typo_qwerty=often, remove_punct=often, remove_letter=often, word=word)
    assert all(mixed(cli, tmp_path, "pp\t" * 5000, *flags).replace(" ", "").split("\t")[:-1])
