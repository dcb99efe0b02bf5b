"""Every kernel, with bounds checks, on any recipe, any Unicode, and words at each size limit."""

import numba
import pyarrow as pa
import pytest
from helpers import AWKWARD, MUST_SURVIVE, NEEDED, WORDS
from hypothesis import given
from hypothesis import strategies as st

import noisegram
from noisegram.conf.keyboards import layouts
from noisegram.conf.operators import OPERATORS
from noisegram.udfs.buffers import TEXT
from noisegram.udfs.noise.word import MAX_WORD_BYTES
from noisegram.udfs.tokens import tokenise
from noisegram.udfs.wordwise.steps import WORD_STEPS

short = (
    st.text(max_size=6)
    | st.text(AWKWARD, max_size=6)
    | st.sampled_from([*WORDS, *MUST_SURVIVE, "cards", "two", "n't", "l'", "aa", "rn", "."])
)
sizes = st.sampled_from([8, 64, MAX_WORD_BYTES // 2, MAX_WORD_BYTES, 5 * MAX_WORD_BYTES])
long = st.builds(
    lambda part, size, more: part * (size // max(len(part.encode()), 1) + more),
    short,
    sizes,
    st.integers(-1, 1),
)
texts = st.lists(short | st.just(" ") | st.just(" ") | long, max_size=10).map("".join)
shares = st.sampled_from([0.0, 0.3, 1.0])
protection = {
    "protect": st.lists(short | st.just({"regex": r"\w\W"}), max_size=2),
    "protect_keywords": st.booleans(),
    "unprotect": st.lists(st.sampled_from(["urls", "emails", "numbers", "negations"])),
}
typing = protection | {
    "keyboard": st.sampled_from(sorted(layouts())),
    "word_sets": st.just([["two", "語" * 64, "a"]]),
}


def perturbations(level):
    names = [name for name, operator in OPERATORS.items() if operator.level == level]
    tries = st.fixed_dictionaries({"frequency": shares, "repeat_num": st.sampled_from([0, 1, 10])})
    return st.fixed_dictionaries(
        {
            "max_perturbation": st.sampled_from([0, 1, 100]),
            "min_len": st.integers(0, 3),
            "operators": st.dictionaries(st.sampled_from(names), tries),
        }
    )


def step(name, needed=None, **optional):
    fixed = {key: st.just(value) for key, value in NEEDED.get(name, {}).items()}
    settings = st.fixed_dictionaries(fixed | (needed or {}), optional=optional)
    return st.fixed_dictionaries({name: settings})


operators = st.lists(st.sampled_from(list(OPERATORS)), min_size=1)
steps = st.one_of(
    step("noise", {"rate": shares, "operators": operators}, **typing),
    step(
        "noisemix",
        {f"{level}_perturbation": perturbations(level) for level in ("word", "sentence")},
        **typing,
    ),
    step("keyword_ngrams", n=st.integers(1, 3), keep_unmatched=st.booleans()),
    st.sampled_from(list(WORD_STEPS)).flatmap(
        lambda name: step(
            name,
            {} if name == "splice" else {"rate": shares},
            keep_first=st.integers(0, 2),
            **protection,
        )
    ),
)


def check_a_row_does_not_depend_on_its_batch(table, recipe, seed):
    model = noisegram.fit(table, recipe, seed=seed)
    whole = model.augment(table)
    whole.validate(full=True)
    parts = [model.augment(part) for part in (table[:2], table[2:])]
    assert pa.concat_tables(parts).to_pylist() == whole.to_pylist()


def check_tokens_are_cut_short_alike(column, most):
    whole, cut = tokenise(column), tokenise(column, most)
    whole.validate(full=True)
    assert cut.to_pylist() == [tokens[:most] for tokens in whole.to_pylist()]


@pytest.mark.filterwarnings("ignore:Rows left out")
def test_kernels(fuzz):
    assert numba.config.BOUNDSCHECK

    @given(
        st.lists(texts | st.none(), max_size=4),
        st.lists(steps, min_size=1, max_size=2),
        st.sampled_from(["en", "fr", "ru", "ja", "tr"]),
        st.integers(0, 2**63),
    )
    def holds(rows, chosen, language, seed):
        column = pa.array(["cut off", "good cards", *rows, "the end"], TEXT)[1:]
        recipe = {
            "language": language,
            "clean": {"lemmatise": False},
            "keywords": {"max_share": 1},
            "variants": [{"name": "v", "steps": chosen}],
        }
        table = pa.table({"text": column, "label": ["a"] * len(column)})
        check_a_row_does_not_depend_on_its_batch(table, recipe, seed)
        check_tokens_are_cut_short_alike(column, seed % 5 + 1)

    fuzz(holds)
