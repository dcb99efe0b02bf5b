import multiprocessing
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import run_program

from noisegram import InputError, noise

TEXTS = ["plenty of longer words give plenty of possible edits", None, "", "añadir más palabras"]


def test_the_same_kind_comes_out_with_the_same_texts():
    expected = noise(TEXTS, 1)
    assert expected[1:3] == [None, ""]
    assert noise(TEXTS[0], 1) == expected[0] != TEXTS[0]
    assert noise(tuple(TEXTS), 1) == tuple(expected)
    for kind in (pa.string(), pa.large_string(), pa.string_view()):
        assert noise(pa.array(["before", *TEXTS], kind)[1:], 1) == pa.array(expected, kind)
    assert noise(pa.chunked_array([TEXTS[:1], TEXTS[1:]]), 1) == pa.chunked_array([expected])
    for dtype in (object, "string", "string[pyarrow]"):
        series = pd.Series(TEXTS, [9, 8, 8, 6], dtype, "review")
        pd.testing.assert_series_equal(
            noise(series, 1), pd.Series(expected, series.index, dtype, "review")
        )
    assert noise([]) == []


def test_equal_texts_give_different_versions_and_a_seed_repeats_them():
    versions = noise(TEXTS[:1] * 5, 0.8, seed=3)
    assert len(set(versions)) == 5
    assert noise(TEXTS[:1] * 5, 0.8, seed=3) == versions != noise(TEXTS[:1] * 5, 0.8, seed=4)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("x", {"rate": 1.5}, "less than or equal to 1"),
        ("x", {"operators": ["typo"]}, "Did you mean 'typo_qwerty'"),
        ("x", {"protekt": ["x"]}, "Did you mean 'protect'"),
        ("x", {"language": "elvish"}, "unknown language"),
        (["x"], {"language": ["en", "de"]}, "2 languages for 1 texts"),
        (["x", 5], {}, "takes a string"),
        ("\ud800", {}, "takes a string"),
        (pd.Series([1]), {}, "holds int64"),
        (5, {}, "this is a int"),
    ],
)
def test_bad_arguments_are_named(texts, options, message):
    with pytest.raises(InputError, match=message):
        noise(texts, **options)


def noisy_batch(seed):
    return noise(TEXTS * 2000, 0.5, seed=seed)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_threads_and_forked_workers_get_what_one_caller_gets():
    expected = list(map(noisy_batch, range(8)))
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(noisy_batch, range(8))) == expected
    with multiprocessing.get_context("fork").Pool(2) as workers:
        assert workers.map_async(noisy_batch, range(8)).get(60) == expected


def test_global_random_state_is_left_alone():
    def state():
        return random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]

    before = state()
    noise(TEXTS, 0.37, language="fi")
    assert state() == before


def test_in_process_use_loads_no_spark():
    program = (
        "import sys, noisegram, pyarrow as pa; noisegram.noise('some words');"
        "noisegram.augment(pa.table({'text': ['some more words'], 'label': [1]}));"
        "print({'pyspark', 'py4j', 'tensorflow'} & set(sys.modules))"
    )
    assert run_program(sys.executable, "-c", program, JAVA_HOME="/nowhere").out == "set()\n"
