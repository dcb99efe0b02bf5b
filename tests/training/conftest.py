import random

import pytest
from helpers import topical_rows, write_jsonl

from noisegram.conf.flags import InputFlags, JobFlags, RecipeFlags
from noisegram.jobs.runs import run_augment


@pytest.fixture(scope="session")
def augmented(spark, tmp_path_factory):
    """Runs the job on some rows, and gives its output."""

    def run(rows, **recipe_flags):
        folder = tmp_path_factory.mktemp("augmented")
        flags = (InputFlags(), RecipeFlags(**recipe_flags), JobFlags())
        source = write_jsonl(folder / "in.jsonl", rows)
        run_augment([str(source)], str(folder / "out"), flags, False, 1)
        return folder / "out"

    return run


@pytest.fixture(scope="session")
def two_classes(augmented):
    return augmented(topical_rows(400, ["fruit", "tools"]), holdout=0.2)


@pytest.fixture(scope="session")
def three_classes(augmented):
    """With no held-out split."""
    return augmented(topical_rows(400, ["fruit", "tools", "wild animals"]), recipe="noise")


@pytest.fixture(scope="session")
def several_labels(augmented):
    rows = topical_rows(600, ["fruit", "tools", "wild animals"])
    random.Random(0).shuffle(rows)
    pairs = [
        {"text": f"{a['text']} {b['text']}", "labels": [a["label"], b["label"]]}
        for a, b in zip(rows[::2], rows[1::2], strict=True)
    ]
    return augmented(pairs, holdout=0.2, recipe="noise")
