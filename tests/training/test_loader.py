import shutil
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import output_rows

from noisegram import InputError, Loader
from noisegram.corpus import shuffling
from noisegram.corpus.table_output import RowGroup, open_output
from noisegram.training.examples import Examples


def epoch(loader, **options):
    return [text for texts, _ in loader.texts(**options) for text in texts]


def test_an_epoch_has_each_row_once_in_an_order_of_its_own(two_classes):
    loader = Loader(two_classes, batch_size=32)
    stored = [row["text"] for row in output_rows(two_classes) if row["split"] == "train"]
    assert Counter(epoch(loader)) == Counter(stored)
    assert epoch(loader) == epoch(loader) != epoch(loader, epoch=1)
    assert epoch(loader) != epoch(Loader(two_classes, batch_size=32, seed=1))
    assert len(list(loader.batches())) == loader.steps()


def test_workers_share_the_rows(two_classes):
    loader = Loader(two_classes, batch_size=10)
    shares = [epoch(loader, epoch=2, worker=worker, workers=3) for worker in range(3)]
    assert Counter(text for share in shares for text in share) == Counter(epoch(loader))
    for worker in range(3):
        assert len(list(loader.batches(worker=worker, workers=3))) >= loader.steps(workers=3)


def test_ids_and_labels_spell_the_rows(two_classes):
    loader = Loader(two_classes, max_words=9)
    (ids, labels), (texts, names) = (
        next(loader.batches("validation")),
        next(loader.texts("validation")),
    )
    assert (ids.shape, ids.dtype) == ((64, 9), np.int32)
    spelt = [" ".join(loader.vocabulary[id] for id in row) for row in ids]
    assert spelt == [f"{text} <pad> <pad>" for text in texts]
    assert [[loader.classes[label]] for label in labels] == names


def test_several_labels_are_marks(several_labels):
    loader = Loader(several_labels)
    marks, names = next(loader.batches())[1], next(loader.texts())[1]
    assert [list(np.array(loader.classes)[row > 0]) for row in marks] == list(map(sorted, names))


def test_the_vocabulary_has_no_held_out_word(augmented):
    rows = [
        {"text": f"common {split}", "label": "a", "split": split} for split in ("train", "test")
    ]
    loader = Loader(augmented(rows, recipe="noise", rate=0))
    assert loader.vocabulary == ["<pad>", "<unknown>", "common", "train"]
    assert next(loader.batches("test"))[0].tolist() == [[2, 1]]


def test_copies_part_and_files_mix_in_bounded_memory(tmp_path, monkeypatch):
    """Each file has one class, and each row has its three copies beside it."""
    monkeypatch.setattr(shuffling, "BUFFER_BYTES", 2 << 20)
    groups = []
    for file in range(8):
        sources = np.arange(file * 10_000, (file + 1) * 10_000).repeat(4)
        texts = pa.array([f"{source:0200}" for source in sources])
        labels = np.full(len(sources), file)
        table = pa.table([texts, labels, sources, labels], ["t", "l", "aug_source", "aug_copy"])
        pq.write_table(table, tmp_path / f"{file}.parquet", row_group_size=20_000)
        groups += [RowGroup(f"{tmp_path}/{file}.parquet", n, range(20_000), 4000) for n in (0, 1)]

    def peak_memory(groups):
        before, most, repeats, classes = pa.total_allocated_bytes(), 0, [], []
        for texts, labels in Examples(groups, "t", "l").shuffled(0, 0, 64):
            most = max(most, pa.total_allocated_bytes() - before)
            repeats.append(len(texts) - len(texts.unique()))
            classes.append(len(labels.flatten().unique()))
        assert np.mean(repeats) < 1
        assert np.mean(classes) > 6
        return most

    assert peak_memory(groups * 4) < 1.1 * peak_memory(groups)


def test_rows_are_set_aside_with_their_copies(two_classes):
    rows = [row for row in output_rows(two_classes) if row["split"] == "train"]
    rest, aside = Examples.of(open_output(two_classes), "train").set_aside(0.25)
    kept, held = ({t for b in part.batches() for t in b.text.to_pylist()} for part in (rest, aside))
    sources = {row["aug_source"] for row in rows if row["text"] in held}
    assert 0.15 < len(sources) / len({row["aug_source"] for row in rows}) < 0.35
    assert held == {r["text"] for r in rows if r["aug_source"] in sources and not r["aug_copy"]}
    assert kept == {row["text"] for row in rows if row["aug_source"] not in sources}


def test_bad_arguments_and_damaged_outputs_are_named(two_classes, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'validation'"):
        Loader(two_classes).batches("valid")
    with pytest.raises(InputError, match="less than `workers`"):
        Loader(two_classes).batches(worker=2, workers=2)
    copy = shutil.copytree(two_classes, tmp_path / "copy")
    next(copy.glob("split=train/*.parquet")).write_bytes(b"PAR1")
    with pytest.raises(InputError, match="is damaged"):
        Loader(copy)
    (copy / "_manifest.json").unlink()
    with pytest.raises(InputError, match="not a finished noisegram output"):
        Loader(copy)
