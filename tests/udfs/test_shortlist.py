import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from noisegram.udfs.keywords import COUNTS, ROW_COUNT, shortlist

pairs = st.tuples(st.sampled_from("abc"), st.text("xyé語\U0001f600\uffff", max_size=2))


@given(st.dictionaries(pairs, st.integers(1, 4)), st.integers(1, 5), st.integers(1, 7))
def test_the_best_terms_and_the_sizes_are_those_of_a_full_sort(counts, most, batch_rows):
    rows = [dict(zip(COUNTS.names, (*pair, n), strict=True)) for pair, n in counts.items()]
    found = shortlist(pa.Table.from_pylist(rows, COUNTS).to_batches(batch_rows), most)
    assert found.keys() == {label for label, _ in counts}
    for label, kept in found.items():
        own = {term: n for (owner, term), n in counts.items() if owner == label}
        assert kept.rows == own.pop(ROW_COUNT, 0)
        assert (kept.vocabulary, kept.tokens) == (len(own), sum(own.values()))
        best = sorted(own.items(), key=lambda entry: (-entry[1], entry[0]))[:most]
        assert list(zip(kept.terms.to_pylist(), kept.weights, strict=True)) == best
