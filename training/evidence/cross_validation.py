"""Scores a recipe on every row of a sample, each time by a model that didn't see it."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from noisegram.conf.models import FastTextOptions
from noisegram.conf.recipe import Recipe
from noisegram.training.evidence.arms import maker_for
from noisegram.training.evidence.data import texts_of
from noisegram.training.evidence.learning import Learner, fasttext_trainer
from noisegram.udfs.hashing import hash_texts, streams
from noisegram.udfs.tokens import spaced_tokens

FOLDS = 4
PLAIN = Recipe(variants=())


@dataclass(frozen=True)
class CrossValidation:
    rows: pa.Table
    versions: list[pa.Table]  # of the same rows, to score on: clean, misspelt or both
    learner: Learner
    seed: int
    pool: ThreadPoolExecutor

    @property
    def _folds(self) -> list[Any]:
        """Rows with the same tokens share a fold."""
        ranks = streams(hash_texts(spaced_tokens(texts_of(self.rows))), f"{self.seed}/folds")
        numbers = np.unique(ranks, return_inverse=True)[1] % FOLDS
        return [numbers == fold for fold in range(FOLDS)]

    def plain_steps(self) -> int:
        """The rows that fastText has to see, to learn the plain rows best."""
        is_tested = self._folds[0]
        arm = maker_for(PLAIN)(self.rows.filter(~is_tested), self.seed)
        lesson = self.learner.learn(arm, self.rows.filter(is_tested), {}, self.seed, 0)
        best = max(lesson.curve.values())
        return lesson.rows * min(n for n, score in lesson.curve.items() if score > best - 0.005)

    def scores(self, recipe: Recipe, steps: int) -> Any:
        """One for each row, after training on about so many."""
        make, options = maker_for(recipe), self.learner.options
        assert isinstance(options, FastTextOptions)

        def score(is_tested: Any) -> Any:
            arm = make(self.rows.filter(~is_tested), self.seed)
            with fasttext_trainer(arm, options.model_copy(update={"seed": self.seed})) as trainer:
                model = trainer.train(max(round(steps / len(arm.origins)), 1))
            tested = (version.filter(is_tested) for version in self.versions)
            return np.mean([self.learner.scores(model, arm, rows) for rows in tested], axis=0)

        return np.concatenate([*self.pool.map(score, self._folds)])
