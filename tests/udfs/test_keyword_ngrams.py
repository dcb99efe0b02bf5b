from collections import Counter

import pyarrow as pa
from helpers import labelled_rows
from hypothesis import given
from hypothesis import strategies as st

import noisegram
from noisegram.conf.loading import load_recipe
from noisegram.udfs.cleaning import cleaner_for


def algorithm_3(reviews, keywords, n=3):
    """Abulaish & Sah's corpus augmentation, on (words, class) pairs."""
    augmented = []
    for words, label in reviews:
        review = list(words)
        for start in range(len(words) - n + 1):
            ngram = words[start : start + n]
            if any(word in keywords[label] for word in ngram):
                review += ngram
        augmented.append(" ".join(review))
    return augmented


def trigram_rows(texts, labels, top=1, **step):
    recipe = {
        "keywords": {"top": top, "max_share": 1},
        "variants": [{"name": "trigram", "steps": [{"keyword_ngrams": step}]}],
    }
    rows = noisegram.augment(pa.table({"text": texts, "label": labels}), recipe).to_pylist()
    return [row["text"] for row in rows if row["aug_variant"] == "trigram"]


@given(labelled_rows, st.integers(1, 4), st.integers(1, 4))
def test_the_paper_recipe_is_algorithm_3(rows, top, n):
    recipe = load_recipe("paper").model_dump()
    recipe["keywords"]["top"] = top
    recipe["variants"][0]["steps"][0]["keyword_ngrams"]["n"] = n
    table = pa.Table.from_pylist(rows)
    cleaner = cleaner_for(load_recipe("paper").clean, "en")
    reviews = [
        ([term for word in row["text"].split() for term in cleaner.terms(word)], row["label"])
        for row in rows
    ]
    keywords = {}
    for label in {label for _, label in reviews}:
        counts = Counter(word for words, own in reviews if own == label for word in words)
        keywords[label] = sorted(counts, key=lambda word: (-counts[word], word))[:top]

    output = noisegram.augment(table, recipe, holdout=0)
    assert output["text"].to_pylist() == algorithm_3(reviews, keywords, n)


def test_words_match_when_cleaned_and_are_appended_as_written():
    texts = ["The STRINGS, sadly,\tsnapped again today", "string string"]
    assert trigram_rows(texts, ["a", "a"]) == [
        "The STRINGS, sadly,\tsnapped again today The STRINGS, sadly, STRINGS, sadly, snapped"
    ]


def test_a_row_matches_the_keywords_of_each_of_its_classes_and_no_other():
    texts = ["cat cat", "dog dog", "fish fish", "cat dog fish"]
    labels = [["c"], ["d"], ["f"], ["c", "f"]]
    assert trigram_rows(texts, labels, n=1)[-1] == "cat dog fish cat fish"


def test_keywords_are_shares_best_first_with_ties_by_term():
    table = pa.table({"text": ["pear apple plum plum", "the"], "label": ["a", "b"]})
    assert noisegram.fit(table, "paper", holdout=0).keywords == {
        "a": [("plum", 0.5), ("appl", 0.25), ("pear", 0.25)],
        "b": [],
    }


def test_a_small_class_is_not_all_keywords():
    table = pa.table({"text": [" ".join(f"w{n}" for n in range(30))], "label": ["a"]})
    assert len(noisegram.fit(table).keywords["a"]) == 3
