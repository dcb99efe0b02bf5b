import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from noisegram.corpus import output, shuffling
from noisegram.corpus.output import RowGroup


@given(st.lists(st.integers(1, 9), max_size=70), st.integers(1, 4))
def test_shards_hold_each_row_once_and_are_even(sizes, workers):
    groups = [RowGroup("", number, range(size), 1) for number, size in enumerate(sizes)]
    shards = [
        [(group.number, row) for group in shuffling.shard(groups, n, workers) for row in group.rows]
        for n in range(workers)
    ]
    everything = [(group.number, row) for group in groups for row in group.rows]
    assert sorted(row for shard in shards for row in shard) == everything
    assert max(map(len, shards)) - min(map(len, shards)) <= 1


@pytest.mark.parametrize("rows", [range(50), range(2, 50, 3), range(17, 30), range(49, 50, 9)])
def test_a_part_of_a_row_group_is_read(tmp_path, monkeypatch, rows):
    monkeypatch.setattr(output, "READ_ROWS", 7)
    pq.write_table(pa.table({"n": range(50)}), tmp_path / "a.parquet")
    tables = RowGroup(str(tmp_path / "a.parquet"), 0, rows, 8).read(["n"])
    assert pa.concat_tables(tables)["n"].to_pylist() == list(rows)


def test_shuffling_all_mixes_rows_across_buffers(tmp_path, monkeypatch):
    monkeypatch.setattr(shuffling, "BUFFER_BYTES", 8_000)
    tables = (pa.table({"n": np.arange(start, start + 500)}) for start in range(0, 20_000, 500))
    dealt = list(shuffling.shuffle_all(tables, np.random.default_rng(0), str(tmp_path)))
    order = pa.concat_tables(dealt)["n"].to_numpy()
    assert sorted(order) == list(range(20_000))
    assert abs(np.corrcoef(order, np.arange(20_000))[0, 1]) < 0.03
    assert max(map(len, dealt)) < 1_200
    assert not list(tmp_path.iterdir())
