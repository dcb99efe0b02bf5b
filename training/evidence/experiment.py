"""Trains every arm with every seed, and compares each recipe with its control."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from noisegram.conf.progress import Progress
from noisegram.conf.spark import core_count
from noisegram.training.evidence.arms import CONTROL, ORIGINAL, RECIPE, Arm, Maker
from noisegram.training.evidence.data import CLEAN, Data, count_classes, labels_of
from noisegram.training.evidence.learning import Learner, Lesson
from noisegram.training.evidence.statistics import (
    ACCURACY,
    MACRO_F1,
    Difference,
    paired,
    row_scores,
)

UNEVEN_SHARE = 0.75
MOST_WORKERS = 8
# A share of a smaller loss would be mostly chance.
LEAST_LOSS = 0.01


def usual_metric(data: Data) -> str:
    """Where one class has most rows, accuracy says little."""
    counts = count_classes(data.pool)
    is_uneven = counts.by_class[counts.majority] > UNEVEN_SHARE * counts.rows
    return MACRO_F1 if is_uneven else ACCURACY


@dataclass(frozen=True)
class Comparison:
    """One recipe's results."""

    data: Data
    metric: str
    lessons: dict[str, list[Lesson]]  # for each role, one for each seed
    sample: Arm  # the first seed's

    def by_row(self, role: str, test: str) -> Any:
        labels = labels_of(self.data.tests[test])
        return np.array(
            [row_scores(own.guesses[test], labels, self.metric) for own in self.lessons[role]]
        )

    def score(self, role: str, test: str) -> float:
        return float(self.by_row(role, test).mean())

    def difference(self, test: str) -> Difference:
        return paired(self.by_row(RECIPE, test) - self.by_row(CONTROL, test))

    def won_back(self, test: str) -> float | None:
        """The share of what the control loses on these rows, against the clean ones."""
        lost = self.score(CONTROL, CLEAN) - self.score(CONTROL, test)
        return self.difference(test).mean / lost if lost >= LEAST_LOSS else None

    @property
    def validation_score(self) -> float:
        return float(np.mean([max(lesson.curve.values()) for lesson in self.lessons[RECIPE]]))


@contextmanager
def workers(learner: Learner) -> Iterator[ThreadPoolExecutor]:
    """fastText releases the GIL. A CNN uses every core itself."""
    count = min(core_count(), MOST_WORKERS) if learner.options.model == "fasttext" else 1
    pool = ThreadPoolExecutor(count)
    try:
        yield pool
    except BaseException:
        learner.stopped.set()
        raise
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def compare(
    data: Data,
    makers: Mapping[str, Maker],
    learner: Learner,
    seeds: Sequence[int],
    progress: Progress,
    roles: Sequence[str] = (ORIGINAL, CONTROL),
) -> dict[str, Comparison]:
    """Arms with the same rows are trained once."""
    futures: dict[str, dict[str, list[Future[Lesson]]]] = {name: {} for name in makers}
    samples: dict[str, Arm] = {}
    waiting: list[Future[Lesson]] = []
    done = 0
    with workers(learner) as pool:
        for number, seed in enumerate(seeds, start=1):
            training, validation = data.draw(seed)
            arms = {name: make(training, seed) for name, make in makers.items()}
            samples, started = samples or arms, dict[bytes, Future[Lesson]]()
            settings = (validation, data.tests, seed, max(len(a.origins) for a in arms.values()))
            for name, made in arms.items():
                for role, arm in (
                    {role: made.plain(role) for role in roles} | {RECIPE: made}
                ).items():
                    if (key := arm.digest) not in started:
                        started[key] = pool.submit(learner.learn, arm, *settings)
                    futures[name].setdefault(role, []).append(started[key])
            # The next seed's rows are made only as these near their end, to bound the memory.
            waiting += started.values()
            while len(waiting) > (MOST_WORKERS if number < len(seeds) else 0):
                progress.update(
                    done, done + len(waiting) + len(started) * (len(seeds) - number), "arms"
                )
                waiting.pop(0).result()
                done += 1
    return {
        name: Comparison(
            data,
            learner.metric,
            {role: [future.result() for future in own] for role, own in by_role.items()},
            samples[name],
        )
        for name, by_role in futures.items()
    }
