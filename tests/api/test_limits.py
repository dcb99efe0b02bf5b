"""Long rows below the limits come through whole. Past a limit, the refusal is cheap."""

import gzip
import tracemalloc

import pyarrow as pa
import pyarrow.compute as pc
import pytest
from helpers import BIN, manifest, output_rows, read_rows, run_program

import noisegram
from noisegram import InputError
from noisegram.conf.limits import MAX_LINE_CHARACTERS, MAX_TEXT_BYTES, MIB

DOCUMENT = "Strings hum, and the drums roll on. " * (5 * MIB // 36)
WORD = "ab" * (MIB // 2)


@pytest.mark.parametrize(
    ("name", "layout", "names"),
    [
        ("in.csv", 'text,label\n"{}",a\n', ()),
        ("in.csv", '"{}",a\n', ("text", "label")),
        ("in.tsv", "{}\ta\n", ("text", "label")),
        ("in.jsonl", '{{"text": "{}", "label": "a"}}', ()),
        ("in.txt", "{} __label__a\n", ()),
    ],
)
def test_a_label_is_found_after_a_long_first_text(tmp_path, name, layout, names):
    text = DOCUMENT.replace(". ", ".\n").strip() if "csv" in name else DOCUMENT.strip()
    (tmp_path / name).write_text(layout.format(text))
    (row,) = read_rows(tmp_path / name, names=names)
    assert list(row.values()) in ([text, "a"], [text, ["a"]])


def test_a_long_document_and_a_long_word_are_augmented_and_previewed(spark, cli, tmp_path):
    (tmp_path / "in.tsv").write_text(f"text\tlabel\n{DOCUMENT}\ta\n{WORD} drums and more\ta\n")
    assert cli("augment", "in.tsv", "-o", "out").status == 0
    texts = [row["text"] for row in output_rows("out")]
    assert (len(set(texts)), sum(text.startswith(WORD) for text in texts)) == (8, 4)
    status, out, _ = cli("preview", "in.tsv")
    assert (status, len(out) < 50_000) == (0, True)


@pytest.mark.slow
def test_copies_may_pass_arrows_limit_for_a_column():
    table = pa.table({"text": [f"{row} {DOCUMENT[:MIB]}" for row in range(22)]})
    texts = noisegram.augment(table, "noise", copies=100)["text"]
    assert (texts.type, len(texts)) == (pa.string(), 22 * 101)
    assert pc.sum(pc.binary_length(texts)).as_py() > 2**31


@pytest.mark.slow
def test_a_hundred_copies_of_a_long_text_fit_a_small_heap(tmp_path):
    (tmp_path / "in.txt").write_text(DOCUMENT[:MIB])
    flags = ["--recipe", "noise", "--copies", "100", "--conf", "spark.driver.memory=1g"]
    done = run_program(BIN / "noisegram", "augment", "in.txt", "-o", "out", *flags, cwd=tmp_path)
    assert (done.status, manifest(tmp_path / "out")["rows"]["written"]) == (0, 101)


def test_too_many_copies_of_a_long_text_are_refused():
    with pytest.raises(InputError, match=r"5 MB and its 200 copies.*--copies"):
        noisegram.augment(pa.table({"text": [DOCUMENT]}), "noise", copies=200)


@pytest.mark.parametrize("ending", ["csv", "jsonl", "txt"])
def test_an_endless_line_is_refused_without_being_loaded(tmp_path, ending):
    path = tmp_path / f"in.{ending}.gz"
    path.write_bytes(gzip.compress(b"word " * (MIB // 5)) * 4096)
    tracemalloc.start()
    with pytest.raises(InputError, match="a line over the limit of 128 MB"):
        read_rows(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2.5 * MAX_LINE_CHARACTERS


def test_a_value_over_the_limit_is_named_by_its_line(tmp_path):
    (tmp_path / "in.csv").write_text(f"text\nshort\n{'a' * (MAX_TEXT_BYTES + 1)}\n")
    with pytest.raises(InputError, match="line 3: a value is over the limit of 32 MB"):
        read_rows(tmp_path / "in.csv")
