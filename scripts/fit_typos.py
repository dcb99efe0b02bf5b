"""Fits conf/tables/typos.json and misspellings.txt to people's typing.

Usage: PYTHONPATH=benchmarks python scripts/fit_typos.py DATA_FOLDER
It reads typos/spell-errors.txt and the first 400 retyped questions, and nothing else.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path
from string import ascii_lowercase

from edits import (
    FITTING_QUESTIONS,
    NEIGHBOURS,
    Edit,
    find_edits,
    place_in,
    retyped_questions,
    shares,
)

import noisegram
from noisegram.conf.accents import plain_letters
from noisegram.conf.keyboards import key_kind
from noisegram.conf.shipped import json_table, table_rows
from noisegram.udfs.noise.rules import EDIT_KINDS, PLACES

TABLES = Path(__file__).parents[1] / "conf/tables"
# How many edits the prior is worth. A few hundred edits by a few typists can't stand alone.
LETTER_PRIOR, PLACE_PRIOR = 150, 20
# The letters' weights stay within this factor of 1, so that no letter is ruled out.
LETTER_SPREAD = 2.0
RULE_WORDS, RULE_PRIOR = 4, 30
# For each finer kind of edit, the operator that is to make its share.
MAKERS = {
    "deletion": "remove_letter",
    "doubling": "repeat_letter",
    "insertion": "add_letter",
    "neighbour key": "typo_qwerty",
    "other key": "misspell",
    "accent": "strip_accents",
    "transposition": "flip_letters",
    "lower case": "lowercase",
    "case": "change_case",
    "joining": "remove_space",
    "splitting": "split_word",
    "punctuation or space": "remove_punct",
    "the rest": "two_slips",
}


def spelling_errors(data: Path) -> list[Edit]:
    lines = (data / "typos/spell-errors.txt").read_text(encoding="utf-8").lower().splitlines()
    pairs = [
        (right, wrong.partition("*")[0].strip())
        for right, _, wrongs in (line.partition(":") for line in lines)
        for wrong in wrongs.split(",")
    ]
    words = (pair for pair in pairs if set("".join(pair)) <= set(ascii_lowercase) and all(pair))
    return [Edit.between(right, wrong) for right, wrong in words if right != wrong]


def misspelling_rules(errors: list[Edit]) -> list[str]:
    """An edit with a letter of context, weighted by how often words with that context get it."""
    seen: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for edit in errors:
        if max(len(edit.removed), len(edit.added)) <= 2:
            word, start, end = f"_{edit.old}_", edit.start + 1, edit.start + 1 + len(edit.removed)
            for left, right in [(1, 1), (1, 0), (0, 1)]:
                before, after = word[start - left : start], word[end : end + right]
                old, new = before + edit.removed + after, (before + edit.added + after).strip("_")
                if new and len(old) > 1 and old.strip("_"):
                    seen[old][new].add(edit.old)
    words = [f"_{word}_" for word in {edit.old for edit in errors}]
    lines = []
    for old, outcomes in sorted(seen.items()):
        common = {new: len(found) for new, found in outcomes.items() if len(found) >= RULE_WORDS}
        chances = RULE_PRIOR + (sum(old in word for word in words) if common else 0)
        # Squared, so that the errors that many make stand out from one writer's whims.
        weights = {new: round(10_000 * (n / chances) ** 2) for new, n in sorted(common.items())}
        if kept := [f"{new}:{weight}" for new, weight in weights.items() if weight >= 25]:
            lines.append(" ".join([old, *kept]))
    return lines


def of_kind(edits: list[Edit], kind: str) -> list[Edit]:
    kinds = ["neighbour key", "other key"] if kind == "substitution" else [kind]
    return [edit for edit in edits if edit.kind in kinds and edit.letter in set(ascii_lowercase)]


def site_weights(typed: list[Edit], spelt: list[Edit], words: list[str]) -> dict:
    """Scales the weights of places and letters until edits of these words fall as people's do."""
    sites = [
        [
            (place_in(word, at), letter)
            for at, letter in enumerate(word.lower())
            if letter in ascii_lowercase
        ]
        for word in words
    ]
    overall = [shares(site[axis] for word in sites for site in word) for axis in (0, 1)]
    # The prior for a letter: its share of the text, times how much likelier it is to be misspelt.
    exposure, hit = (
        shares("".join(edit.old for edit in spelt)),
        shares(edit.letter for edit in spelt),
    )
    prior = {key: share * hit.get(key, 0) / exposure[key] for key, share in overall[1].items()}
    targets = [
        blend(Counter(edit.place for edit in typed), overall[0], PLACE_PRIOR),
        blend(Counter(edit.letter for edit in typed), prior, LETTER_PRIOR),
    ]
    weights = [dict.fromkeys(PLACES, 1.0), dict.fromkeys(ascii_lowercase, 1.0)]
    for axis in [0, 1] * 10:
        made: Counter[str] = Counter()
        for word in sites:
            chances = [weights[0][place] * weights[1][letter] for place, letter in word]
            for site, chance in zip(word, chances, strict=True):
                made[site[axis]] += chance / sum(chances)
        for key, amount in made.items():
            scaled = weights[axis][key] * targets[axis][key] * made.total() / amount
            weights[axis][key] = (
                min(max(scaled, 1 / LETTER_SPREAD), LETTER_SPREAD) if axis else scaled
            )
    return {"places": rounded(weights[0]), "letters": rounded(weights[1])}


def blend(counts: Counter[str], prior: dict[str, float], worth: float) -> dict[str, float]:
    mixed = {key: counts[key] + worth * share / sum(prior.values()) for key, share in prior.items()}
    return {key: amount / sum(mixed.values()) for key, amount in mixed.items()}


def rounded(weights: dict[str, float]) -> dict[str, float]:
    return {key: round(weight, 3) for key, weight in weights.items()}


def key_weights(edits: list[Edit]) -> dict[str, float]:
    """How often each class of neighbour is hit, for each chance to hit one."""
    hits: Counter[str] = Counter()
    chances: Counter[str] = Counter()
    for edit in of_kind(edits, "substitution"):
        near = NEIGHBOURS[edit.letter]
        chances.update(key_kind(key, offset) for key, offset in near.items())
        if (key := edit.added.lower()) in near:
            hits[key_kind(key, near[key])] += 1
    return rounded({kind: (hits[kind] + 1) / count for kind, count in sorted(chances.items())})


def beside(edit: Edit) -> str:
    return edit.old[max(edit.start - 1, 0) : edit.start + 1].lower()


def finer_kind(edit: Edit) -> str:
    if edit.kind == "insertion" and edit.added.lower() in beside(edit):
        return "doubling"
    if plain_letters().get(edit.removed) == edit.added:
        return "accent"
    if edit.kind == "case" and edit.new == edit.old.lower():
        return "lower case"
    if edit.kind == "punctuation or space" and edit.old.count(" ") != edit.new.count(" "):
        return "joining" if edit.old.count(" ") > edit.new.count(" ") else "splitting"
    return edit.kind


def operator_weights(edits: list[Edit], texts: list[str], rate: float) -> dict[str, float]:
    """Runs the noise, and scales each operator by how far its kind of edit is from people's."""
    target, texts = shares(map(finer_kind, edits)), texts * 60
    weights = {MAKERS[kind]: 100 * share for kind, share in target.items()}
    for seed in range(15):
        scale = 30 / weights["remove_letter"]
        weights = {name: round(weight * scale, 1) for name, weight in weights.items()}
        noisy = noisegram.noise(texts, rate, weights, seed=seed)
        made = shares(map(finer_kind, find_edits(zip(texts, noisy, strict=True))))
        fitted = dict(sorted(weights.items()))
        # People also add and replace signs, which no operator does. Spaces make up that share.
        missing = max(target["punctuation or space"] - made["punctuation or space"], 0)
        wanted = target | {kind: target[kind] + missing / 2 for kind in ("joining", "splitting")}
        for kind, name in MAKERS.items():
            weights[name] *= (wanted[kind] / made.get(kind, wanted[kind] / 10)) ** 0.7
        # Few words of the questions suit these. In other text they would crowd out the rest.
        for name, most in {"remove_punct": 4, "strip_accents": 2}.items():
            weights[name] = min(weights[name], most * weights["remove_letter"])
    return fitted


def write(name: str, content: str) -> None:
    (TABLES / name).write_text(content + "\n", encoding="utf-8")
    json_table.cache_clear()
    table_rows.cache_clear()


def main(data: Path) -> None:
    questions, errors = retyped_questions(data)[:FITTING_QUESTIONS], spelling_errors(data)
    header = (
        "# Made by scripts/fit_typos.py. Letters (_ is a word's edge), then replacement:weight."
    )
    write("misspellings.txt", "\n".join([header, *misspelling_rules(errors)]))

    edits, texts = list(find_edits(questions)), [clean for clean, _ in questions]
    words = " ".join(texts).split()
    strays = [edit for edit in of_kind(edits, "insertion") if finer_kind(edit) != "doubling"]
    slips = [
        edit
        for edit in strays
        if any(Edit.between(key, edit.added).kind == "neighbour key" for key in beside(edit))
    ]
    inserted = Counter(edit.added for edit in of_kind(errors, "insertion"))
    habits = {
        "weights": {"remove_letter": 1},
        "keys": key_weights(edits),
        "inserts neighbour": round(len(slips) / len(strays), 3),
        "inserted letters": {letter: inserted[letter] + 1 for letter in ascii_lowercase},
        "sites": {
            kind: site_weights(of_kind(edits, kind), of_kind(errors, kind), words)
            for kind in EDIT_KINDS
        },
    }
    write("typos.json", json.dumps(habits, indent=1))
    habits["weights"] = operator_weights(edits, texts, len(edits) / len(words))
    write("typos.json", json.dumps(habits, indent=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
