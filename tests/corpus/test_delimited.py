import csv
import gzip
import io

import pytest
from helpers import read_rows
from hypothesis import given
from hypothesis import strategies as st

from noisegram import InputError

TEXTS = ["Cheap, but fine", 'It said "sorry" twice', "Déjà vu", "D:\\music\\", "NA", "null", "007"]
ROWS = [{"text": text, "label": label} for text, label in zip(TEXTS, "abababa", strict=True)]


def written(rows=ROWS, header=("text", "label"), **dialect):
    out = io.StringIO()
    writer = csv.writer(out, **{"lineterminator": "\n"} | dialect)
    writer.writerows([header] * bool(header) + [row.values() for row in rows])
    return out.getvalue()


def read(tmp_path, content, name="in.csv", **options):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_rows(tmp_path / name, **options)


SAVED_AS = {
    "clean.csv": written(),
    "semicolons.csv": "\ufeff" + written(delimiter=";", lineterminator="\r\n"),
    "pipes.csv": written(delimiter="|"),
    "tabs.csv": written(delimiter="\t"),
    "old-mac.csv": written(lineterminator="\r"),
    "all-quoted.csv": written(quoting=csv.QUOTE_ALL),
    "header-case.csv": written(header=(" Text", "LABEL ")),
    "title.csv": "Export of text\n\n" + written().replace("\nNA", "\n,\n\nNA"),
    "sep-line.csv": "sep=;\n" + written(delimiter=";"),
    "padded.csv": written(lineterminator=",,\n"),
    "no-final-newline.csv": written().rstrip(),
    "UPPER.CSV.GZ": gzip.compress(written().encode()),
    "quoted.tsv": written(delimiter="\t"),
    "all-quoted.tsv": written(delimiter="\t", quoting=csv.QUOTE_ALL),
    "literal.tsv": written(delimiter="\t", quotechar=None, quoting=csv.QUOTE_NONE),
    "excel.txt": written(delimiter="\t", lineterminator="\r\n"),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, name):
    assert read(tmp_path, SAVED_AS[name], name) == ROWS


@given(
    st.lists(st.text('ab ",;\t\n\r\\', min_size=1).filter(str.strip), min_size=1, max_size=6),
    st.sampled_from([",", ";", "\t"]),
)
def test_what_a_csv_writer_wrote_comes_back(tmp_path, texts, delimiter):
    # Alone, a quoted value with a tab and a line break could be two rows with stray quotes.
    plainly_quoted = ['say "hi"'] * 60 * any("\t" in text for text in texts)
    rows = [{"text": text, "label": "x"} for text in texts + plainly_quoted]
    assert read(tmp_path, written(rows, delimiter=delimiter, lineterminator="\r\n")) == rows


@pytest.mark.parametrize("encoding", ["windows-1252", "utf-16"])
def test_another_encoding_needs_its_flag(tmp_path, encoding):
    content = written().encode(encoding)
    assert read(tmp_path, content, encoding=encoding) == ROWS
    with pytest.raises(InputError, match=r"in\.csv is not utf-8 text.*--encoding"):
        read(tmp_path, content)


def test_a_file_without_a_header_needs_its_flag(tmp_path):
    content = written(header=None, delimiter="\t")
    assert read(tmp_path, content, "in.tsv", names=("text", "label")) == ROWS
    with pytest.raises(InputError, match=r"\['Cheap, but fine', 'a'\].*--columns"):
        read(tmp_path, content, "in.tsv")
    with pytest.raises(InputError, match="--columns names 4 columns"):
        read(tmp_path, content, "in.tsv", names=("text", "label", "x", "y"))


def test_a_header_that_repeats_the_given_names_is_no_row(tmp_path):
    assert read(tmp_path, written(), names=("text", "label")) == ROWS


@pytest.mark.parametrize("rest", ["b,fine\n", 'b,"fine, too"\n'])
def test_an_unclosed_quote_is_refused_with_its_line(tmp_path, rest):
    with pytest.raises(InputError, match=r"in\.csv, line 3: a quote opens"):
        read(tmp_path, f'label,text\na,good\na,"it broke\n{rest}')


@pytest.mark.parametrize(
    "texts",
    [
        ['"it broke', "fine", "also fine"],
        ['"it broke', 'it is 5"'],
        ['"Hello," she said', '"Goodbye."', 'a 12" record'],
    ],
)
def test_stray_quotes_in_a_tsv_are_text(tmp_path, texts):
    content = "label\ttext\n" + "".join(f"a\t{text}\n" for text in texts)
    assert [row["text"] for row in read(tmp_path, content, "in.tsv")] == texts


def test_a_stray_quote_in_a_quoted_tsv_spoils_no_other_row(tmp_path):
    rows = read(tmp_path, 'label\ttext\na\t"oops\nb\t"say ""hi"""\nc\t"two\nlines"\n', "in.tsv")
    assert [row["text"] for row in rows] == ['"oops', 'say "hi"', "two\nlines"]


def test_a_row_with_too_many_values_is_set_aside(tmp_path):
    assert read(tmp_path, "text,label\nfine,a\nno, quotes,b\ntext,label\nshort\n") == [
        {"text": "fine", "label": "a"},
        "no, quotes,b",
        "text,label",
        {"text": "short", "label": None},
    ]


def test_joined_files_and_a_spreadsheets_total_add_no_rows(tmp_path):
    content = 'text,stars\nTotal,5\n\ufeff"text",stars\nfine,4\nTotal,9\n,\n'
    assert read(tmp_path, content) == [
        {"text": "Total", "stars": "5"},
        '\ufeff"text",stars',
        {"text": "fine", "stars": "4"},
        "Total,9",
    ]
    assert read(tmp_path, "text,label\ntotal,noun\n") == [{"text": "total", "label": "noun"}]


def test_a_space_after_each_comma_is_padding(tmp_path):
    assert read(tmp_path, 'label, text\na, "one, two"\n') == [{"label": "a", "text": "one, two"}]


def test_a_column_without_a_name_is_kept(tmp_path):
    assert read(tmp_path, ",text\n0,hi\n") == [{"_c0": "0", "text": "hi"}]


def test_two_text_columns_are_ambiguous(tmp_path):
    with pytest.raises(InputError, match="two columns named 'text'"):
        read(tmp_path, "text,text\na,b\n")
    assert read(tmp_path, "Text,text\na,b\n", keep=()) == [{"text": "b"}]


def test_a_cut_gzip_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read(tmp_path, gzip.compress(written().encode())[:-20], "in.csv.gz")


def test_the_word_text_in_a_row_does_not_make_it_the_header(tmp_path):
    with pytest.raises(InputError, match="--columns"):
        read(tmp_path, "voice,call me\ntext,write to me\nvoice,ring me\n")
