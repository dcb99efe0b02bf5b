import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

from noisegram.training.evidence.statistics import MACRO_F1, paired, row_scores
from noisegram.training.metrics import Scores


@pytest.mark.parametrize(("of_seeds", "of_rows"), [(0, 0), (0.03, 0), (0, 0.3), (0.03, 0.3)])
def test_no_gain_is_called_a_finding_about_one_time_in_twenty(of_seeds, of_rows):
    random = np.random.default_rng(0)

    def differences():
        shared = random.normal(0, of_seeds, (5, 1)) + random.normal(0, of_rows, (1, 200))
        return shared + random.normal(0, 0.3, (5, 200))

    findings = [paired(differences()).finding for _ in range(2000)]
    assert 0.01 < (findings.count("helped") + findings.count("hurt")) / 2000 < 0.07


def test_one_run_gives_the_paired_t_interval():
    differences = np.random.default_rng(0).normal(0.4, 1, 60)
    found = paired(differences[None])
    assert found[1:] == pytest.approx(stats.ttest_1samp(differences, 0).confidence_interval())
    assert (found.finding, paired(-differences[None]).finding) == ("helped", "hurt")
    assert paired(np.zeros((5, 9))).finding == "no measurable difference"


def test_macro_f1_by_row_has_its_mean_and_its_spread():
    random = np.random.default_rng(0)

    def sample():
        truth = random.choice(list("aaaaaaaabc"), 1000)
        guesses = np.where(random.random(1000) < 0.7, truth, random.permutation(truth))
        return pa.array(guesses), pa.array([[label] for label in truth])

    guesses, labels = sample()
    (scores := Scores()).add(guesses, np.ones(1000), labels)
    by_row = row_scores(guesses, labels, MACRO_F1)
    assert by_row.mean() == pytest.approx(scores.macro_f1)
    spread = np.std([row_scores(*sample(), MACRO_F1).mean() for _ in range(300)])
    assert by_row.std() / 1000**0.5 == pytest.approx(spread, rel=0.15)
