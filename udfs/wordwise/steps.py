"""One function for each step. It gives the edits that the step makes to a batch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from noisegram.conf import word_steps as settings
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.jit import Ints
from noisegram.udfs.screening import Rows
from noisegram.udfs.wordwise.sources import Sources, pick
from noisegram.udfs.wordwise.spans import Edits, Spans

NOTHING, SPACE = pa.array(["", " "], TEXT)
AEDA_MARKS = pa.array([f"{mark} " for mark in ".;?:!,"], TEXT)
# What may stand around a word that is replaced, and stays.
_PARTS = r"^(?P<before>[\pP]*)(?P<word>\pL(?:[\pL\pM]|['’-]\pL)*)(?P<after>[\pP]*)$"
# What each draw is for, so that they are independent.
CHOICE, OUTCOME, CUT, CLASS, DONOR = range(5)


@dataclass(frozen=True)
class Work:
    spans: Spans
    rows: Rows
    sources: Sources
    least_edits: float  # raises the rate of a short row, after a copy came out the same

    def choose(self, step: settings.Rated) -> Ints:
        spans, rate = self.spans, step.rate
        free = np.flatnonzero(spans.is_free & (spans.places >= step.keep_first))
        rates: Any = rate
        if self.least_edits and rate:
            rates = np.maximum(rate, self.least_edits / spans.sizes[spans.rows[free]])
        return free.compress(spans.draws(free, CHOICE) < rates)


def drop_words(work: Work, step: settings.DropWords) -> list[Edits]:
    return [_dropping(work.spans, work.choose(step))]


def _dropping(spans: Spans, words: Ints) -> Edits:
    """A word goes with the spaces on one side. Of each run of joined words, one always stays."""
    runs = np.cumsum(~spans.is_joined) - 1
    firsts, is_dropped = np.flatnonzero(~spans.is_joined), np.zeros(len(runs), np.bool_)
    is_dropped[words] = True
    sizes = np.diff(firsts, append=len(runs))
    emptied = np.flatnonzero(np.bincount(runs[words], minlength=len(firsts)) == sizes)
    spared = pick(spans.draws(firsts[emptied], OUTCOME), sizes[emptied])
    is_dropped[firsts[emptied] + spared] = False

    words = np.flatnonzero(is_dropped)
    kept_before: Any = np.cumsum(~is_dropped) - ~is_dropped
    leads = kept_before[words] == kept_before[firsts[runs[words]]]
    starts = np.where(leads, spans.starts[words], spans.ends[words - 1])
    ends = np.where(leads, spans.starts[words + leads], spans.ends[words])
    return Edits(spans.rows[words], starts, ends, pa.repeat(NOTHING, len(words)))


def swap_words(work: Work, step: settings.SwapWords) -> list[Edits]:
    """The chosen words of a row move round in a ring, so each gets another's place."""
    spans, words = work.spans, work.choose(step)
    rows = spans.rows[words]
    ring, following = words[np.lexsort((spans.draws(words, OUTCOME), rows))], np.arange(len(words))
    is_last = np.diff(rows, append=-1) != 0
    following = np.where(is_last, np.searchsorted(rows, rows), following + 1)
    return [spans.replacing(ring, spans.spell(ring[following]))]


def insert_punct(work: Work, step: settings.InsertPunct) -> list[Edits]:
    words = work.choose(step)
    marks = AEDA_MARKS.take(pick(work.spans.draws(words, OUTCOME), len(AEDA_MARKS)))
    return [work.spans.inserting(words, marks)]


def random_words(work: Work, step: settings.RandomWords) -> list[Edits]:
    return _substitute(work, step, lambda _, draws: work.sources.random_words(draws))


def similar_words(work: Work, step: settings.SimilarWords) -> list[Edits]:
    return _substitute(work, step, work.sources.similar[step].choose)


def _substitute(
    work: Work, step: settings.Substitution, choose: Callable[[pa.Array, Any], pa.Array]
) -> list[Edits]:
    """`choose` gets words in lower case, and gives null where it has nothing for one."""
    spans, words = work.spans, work.choose(step)
    distinct = spans.spell(words).dictionary_encode()
    parts = pc.extract_regex(distinct.dictionary, _PARTS).take(distinct.indices)
    before, old, after = parts.flatten()
    lowered = pc.utf8_lower(old)
    new = choose(lowered, spans.draws(words, OUTCOME))
    if step.mode == "insert":
        texts = pc.binary_join_element_wise(new, NOTHING, SPACE)
    else:
        new = pc.if_else(pc.equal(old, lowered), new, pc.utf8_capitalize(new))
        texts = pc.binary_join_element_wise(before, new, after, NOTHING)
    found = np.flatnonzero(pc.and_(texts.is_valid(), old.is_valid()))
    edit = spans.inserting if step.mode == "insert" else spans.replacing
    return [edit(words[found], texts.take(found))]


def splice(work: Work, step: settings.Splice) -> list[Edits]:
    """Both rows are cut at the same share of their words."""
    spans, cuts = work.spans, work.spans.row_draws(CUT)
    draws = (spans.row_draws(CLASS), spans.row_draws(DONOR))
    endings = work.sources.donors.endings(work.rows, *draws, cuts)
    rows = np.flatnonzero(np.asarray(endings.is_valid()) & (spans.sizes > 0))
    rows = rows[spans.is_sound[spans.firsts[rows + 1] - 1]]
    kept = spans.sizes.copy()
    if step.mode == "replace":
        kept[rows] = np.maximum(pick(cuts[rows], kept[rows]) + 1, step.keep_first)
    ends = spans.ends[spans.firsts[rows + 1] - 1]
    dropped = np.flatnonzero(spans.is_free & (spans.places >= kept[spans.rows]))
    return [_dropping(spans, dropped), Edits(rows, ends, ends, endings.take(rows))]


WORD_STEPS: dict[str, Callable[[Work, Any], list[Edits]]] = {
    step.__name__: step
    for step in (splice, drop_words, swap_words, random_words, insert_punct, similar_words)
}
