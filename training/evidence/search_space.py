"""The recipes that `tune` tries."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from noisegram.conf.loading import load_recipe
from noisegram.conf.operators import OPERATORS

if TYPE_CHECKING:
    from optuna import Trial

Settings = dict[str, Any]

# In the order that they run.
RATED_STEPS = ["drop_words", "random_words", "similar_words", "swap_words", "insert_punct", "noise"]
ALONE_COPIES, ALONE_RATE = 8, 0.2
TRIGRAMS = {"name": "trigram", "steps": ["keyword_ngrams"]}
# Where the search starts: near the built-in `small` and `robust`.
STARTS = [
    {"copies": 32, "splice": "replace", "drop_words": 0.3, "random_words": 0.1},
    {"copies": 8, "noise": 0.3, "operators": "spelling"},
]


class SearchSpace:
    def __init__(self, vectors: str | None, is_uneven: bool) -> None:
        self._extra: dict[str, Settings] = {
            "similar_words": {"vectors": vectors},
            "drop_words": {"keep_first": 1},
            "random_words": {"keep_first": 1},
        }
        self._steps = [step for step in RATED_STEPS if vectors or step != "similar_words"]
        self._is_uneven = is_uneven

    def _step(self, name: str, rate: float, **more: Any) -> Settings:
        return {name: {"rate": round(rate, 2), **self._extra.get(name, {}), **more}}

    def alone(self) -> dict[str, Settings]:
        """Each step, and then each operator of `noise`, as a recipe of its own."""
        steps: dict[str, Any] = {"splice": "splice"}
        steps |= {name: self._step(name, ALONE_RATE) for name in self._steps}
        steps |= {name: self._step("noise", ALONE_RATE, operators=[name]) for name in OPERATORS}
        return {"keyword_ngrams": {"variants": [TRIGRAMS]}} | {
            name: {"variants": [{"name": "copy", "copies": ALONE_COPIES, "steps": [step]}]}
            for name, step in steps.items()
        }

    def starts(self) -> list[Settings]:
        """As Optuna's parameters."""
        off = {"splice": "off", "trigrams": False, "balance": False, "length": 2}
        return [
            off | {f"use_{step}": step in start for step in self._steps} | start for start in STARTS
        ]

    def suggest(self, trial: "Trial", effects: Mapping[str, float]) -> Settings:
        """`effects` has what each operator gained alone."""
        steps: list[Any] = []
        if (mode := trial.suggest_categorical("splice", ["off", "replace", "append"])) != "off":
            steps.append({"splice": {"mode": mode}})
        for name in self._steps:
            if _switch(trial, f"use_{name}"):
                more = _operators(trial, effects) if name == "noise" else {}
                steps.append(
                    self._step(name, trial.suggest_float(name, 0.05, 0.6, step=0.05), **more)
                )
        recipe: Settings = {"variants": [TRIGRAMS] * _switch(trial, "trigrams")}
        if steps:
            copies = trial.suggest_categorical("copies", [2, 4, 8, 16, 32])
            recipe["variants"].append({"name": "tuned", "copies": copies, "steps": steps})
            is_balanced = self._is_uneven and _switch(trial, "balance")
            recipe |= {"balance": {"max_factor": 6}} if is_balanced else {}
        return recipe


def _switch(trial: "Trial", name: str) -> bool:
    return bool(trial.suggest_categorical(name, [False, True]))


def _operators(trial: "Trial", effects: Mapping[str, float]) -> Settings:
    kind = trial.suggest_categorical("operators", ["typing", "spelling", "best alone"])
    ranked: Sequence[str] = sorted(set(effects) & set(OPERATORS), key=lambda n: (-effects[n], n))
    if kind == "best alone" and ranked:
        return {"operators": list(ranked[:4])}
    return (
        {"operators": load_recipe("robust").steps[0].settings.operators}
        if kind == "spelling"
        else {}
    )
