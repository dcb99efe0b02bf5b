"""Bounded samples of the training rows: donors for each class, and words.

Those with the smallest hashes are kept, so a sample of samples is the sample of the whole.
"""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf.languages import negations
from noisegram.conf.limits import check_class_count
from noisegram.conf.recipe import Recipe
from noisegram.conf.word_steps import DONOR_CHARACTERS
from noisegram.udfs.buffers import TEXT, as_array
from noisegram.udfs.cleaning import cleaner_for
from noisegram.udfs.hashing import U64, mix, streams
from noisegram.udfs.screening import Rows
from noisegram.udfs.words import split_words

# A word has no label. `key` is a donor's row key.
POOL = pa.schema({"label": pa.string(), "rank": pa.int64(), "key": pa.int64(), "text": TEXT})
WORDS = 50_000
DONORS_OF_A_CLASS, DONORS, FEWEST_DONORS = 1_000, 50_000, 2
_PLAIN_WORD = r"^(?P<word>\pL[\pL\pM]{0,29})[.,!?;:]*$"


def sample_pools(batches: Iterable[Rows], recipe: Recipe) -> pa.Table:
    return merge_pools(pool for rows in batches for pool in _sample(rows.training(), recipe))


def _sample(rows: Rows, recipe: Recipe) -> Iterable[pa.Table]:
    if recipe.clean.write:
        cleaner = cleaner_for(recipe.clean, recipe.language)
        rows = rows.with_text(cleaner.clean(rows.for_cleaner().text))
    if recipe.needs_donors:
        yield _donors(rows)
    if recipe.needs_words:
        yield _words(rows, recipe.language)


def _donors(rows: Rows) -> pa.Table:
    owners = pc.list_parent_indices(rows.labels).to_numpy()
    keys = rows.keys[owners]
    columns = [rows.labels.flatten(), streams(keys, "donors").view(np.int64), keys.view(np.int64)]
    # Cut by characters first, so that no long text is copied for each label or read in Python.
    ends = pc.utf8_slice_codeunits(rows.text, -DONOR_CHARACTERS).take(owners)
    table = pa.table([*columns, ends], schema=POOL)
    return _smallest(table.filter(pc.match_substring_regex(ends, r"[\pL\pN\pP\pS]")))


def _words(rows: Rows, language: str) -> pa.Table:
    words = split_words(rows.text)
    (plain,) = pc.extract_regex(words.vocabulary, _PLAIN_WORD).flatten()
    plain = pc.utf8_lower(plain)
    is_negation = pc.is_in(plain, pa.array(sorted(negations(language)), TEXT))
    is_usable = np.asarray(pc.and_not(plain.is_valid(), is_negation))
    sizes, ids = np.diff(words.offsets), words.ids.to_numpy()
    places = np.arange(len(ids)) - np.repeat(words.offsets[:-1], sizes)
    ranks = mix(np.repeat(streams(rows.keys, "words"), sizes) + places.view(U64)).view(np.int64)
    ranks, ids = ranks[is_usable[ids]], ids[is_usable[ids]]
    if len(distinct := np.unique(ranks)) > WORDS:
        ids, ranks = ids[ranks < distinct[WORDS]], ranks[ranks < distinct[WORDS]]
    return pa.table([pa.nulls(len(ids)), ranks, ranks, plain.take(ids)], schema=POOL)


def merge_pools(pools: Iterable[pa.Table]) -> pa.Table:
    held = [POOL.empty_table()]
    for pool in pools:
        held.append(pool.cast(POOL))
        if sum(map(len, held[1:])) > len(held[0]):
            held = [_smallest(pa.concat_tables(held))]
    return _smallest(pa.concat_tables(held))


def _smallest(pool: pa.Table) -> pa.Table:
    """The more classes have been seen, the fewer donors each keeps."""
    pool = pool.sort_by([(name, "ascending") for name in ("label", "rank", "text")])
    labels = as_array(pool["label"]).dictionary_encode()
    check_class_count(classes := len(labels.dictionary))
    groups, ranks = labels.indices.fill_null(classes).to_numpy(), pool["rank"].to_numpy()
    is_new = np.ones(len(pool), np.bool_)
    is_new[1:] = (groups[1:] != groups[:-1]) | (ranks[1:] != ranks[:-1])
    firsts, groups = np.flatnonzero(is_new), groups[is_new]
    most_donors = np.clip(DONORS // max(classes, 1), FEWEST_DONORS, DONORS_OF_A_CLASS)
    places = np.arange(len(groups)) - np.searchsorted(groups, groups)
    return pool.take(firsts[places < np.where(groups == classes, WORDS, most_donors)])


def unpack(pool: pa.Table) -> tuple[dict[str, list[tuple[int, str]]], dict[str, int]]:
    """Each class's donors, on one line each, and each word's count."""
    donors: dict[str, list[tuple[int, str]]] = {}
    words: Counter[str] = Counter()
    for label, _, key, text in zip(*(column.to_pylist() for column in pool.columns), strict=True):
        if label is None:
            words[text] += 1
        elif whole_words := text.split()[len(text) == DONOR_CHARACTERS :]:
            donors.setdefault(label, []).append((key, " ".join(whole_words)))
    return donors, dict(sorted(words.items()))
