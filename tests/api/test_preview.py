import re

import pyarrow as pa
from helpers import BIN, SAMPLE, read_rows, run_program

import noisegram


def without(marked, opening, closing):
    """The text with one kind of marked run dropped, and the other kind's marks removed."""
    kept = re.sub(f"{re.escape(opening)}.*?{re.escape(closing)}", "", marked)
    return re.sub(r"\[-|-\]|\{\+|\+\}", "", kept)


def test_each_edit_is_marked(cli):
    status, out, _ = cli("preview", "Big [red] Dog", "--rate", "1", "--operators", "lowercase")
    assert status == 0
    assert "noise 1   [-B-]{+b+}ig [red] [-D-]{+d+}og" in out.splitlines()


def test_a_terminal_gets_colours_and_no_marks(cli, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.delenv("NO_COLOR", raising=False)
    out = cli("preview", "Big", "--rate", "1", "--operators", "lowercase").out
    assert "\x1b[9;31mB\x1b[0m\x1b[1;4;32mb\x1b[0mig" in out


def test_a_files_preview_shows_the_rows_that_the_job_makes(cli):
    lines = cli("preview", SAMPLE, "--rating", "stars", "--rows", "1").out.splitlines()
    shown = [line[10:] for line in lines if line.startswith(("original", "trigram", "noise"))]
    table = pa.Table.from_pylist(read_rows(SAMPLE)[:-1])
    expected = noisegram.augment(table, rating="stars")["text"].to_pylist()[:4]
    assert [without(text, "[-", "-]") for text in shown] == expected
    assert {without(text, "{+", "+}") for text in shown} == {expected[0]}


def test_a_mistyped_file_name_is_no_text(cli):
    status, _, err = cli("preview", "reviews.csv")
    assert status == 2
    assert "No file or folder matches reviews.csv" in err


def test_an_output_that_lacks_a_letter_spells_it_out():
    status, out, _ = run_program(BIN / "noisegram", "preview", "café", PYTHONIOENCODING="ascii")
    assert (status, "caf\\xe9" in out) == (0, True)
