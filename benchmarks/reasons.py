"""A thousand patients' reasons, beside shap's permutation explainer on the same model, background and budget.

python benchmarks/reasons.py
"""

import sys

import numpy as np
import shap
from tables import patients
from timing import seconds, show

import workbench as wb
from workbench.data.sample import Predictors

LEARNERS = ("logistic", "svm", "forest")
NEW, PEER_NEW, CHECKED = 1000, 100, 10


def measure(line: str) -> None:
    model = wb.train(patients(1000), line, folds=2, repeats=1)
    trained, new = model.trained, patients(NEW, seed=1)
    scored = model.score(new[:PEER_NEW], explain=True)
    x = scored.reasons.patients.values

    def risk(values: np.ndarray) -> np.ndarray:
        return trained.model.predict(Predictors(values, trained.columns))[:, trained.outcome.leading]

    peer = shap.PermutationExplainer(risk, trained.background, seed=1)
    one_pair = {"max_evals": 2 * x.shape[1] + 1, "silent": True}
    theirs = peer(x[:CHECKED], **one_pair).values
    exact = shap.ExactExplainer(risk, trained.background)(x[:CHECKED], silent=True).values
    errors = [f"{np.abs(each - exact).mean():.4f}" for each in (scored.reasons.shares[:CHECKED], theirs)]
    show(
        f"reasons for {NEW:,} patients × 12, {line}",
        seconds(lambda: model.predict(new, explain=True)),
        f"shap, from {PEER_NEW} patients",
        seconds(lambda: peer(x, **one_pair)) * NEW / PEER_NEW,
        f"mean error {' against '.join(errors)}",
    )


if __name__ == "__main__":
    for learner in sys.argv[1:] or LEARNERS:
        measure(learner)
