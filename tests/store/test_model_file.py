import io
import json
import re
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.store.made_up import edited, members, npy_bytes, zipped
from tests.store.write_samples import FOLLOWED, QUICK, patients
from workbench.errors import WorkbenchError
from workbench.learners import linear
from workbench.learners.abilities import FOLLOW_UP
from workbench.registry import LEARNERS, SCHEMES, STEPS
from workbench.store.model_file import model_bytes
from workbench.study.refitting import candidate_of

STEP_OPTIONS = {"missing": " columns=dose values=0", "select": " k=2"}
SCHEME_OPTIONS = {"Vote": " -B J48 -B NaiveBayes", "CostSensitiveClassifier": ' -cost-matrix "[0 1; 5 0]" -W J48'}
THREE_COSTS = ("0 1; 5 0", "0 1 1; 5 0 1; 2 1 0")
SCHEME_LINES = [name + SCHEME_OPTIONS.get(name.rpartition(".")[2], "") for name in SCHEMES]
OF_TABLES = {name: kind for name, kind in LEARNERS.classes().items() if not kind.abilities.needs_images}
LINES = [*OF_TABLES, *SCHEME_LINES, "svm kernel=linear", "svm C=1/4", "impute method=chained | logistic"]
LINES += [f"{step}{STEP_OPTIONS.get(step, '')} | tree depth=2" for step in STEPS]


def saveable_cases():
    for line in LINES:
        candidate = candidate_of(line, ())
        learner = candidate.learner
        if all(part.saveable for part in (*candidate.steps, learner.abilities)):
            numbers = "number" in learner.abilities.outcomes and not candidate.steps
            yield from (
                (line.replace(*THREE_COSTS) if outcome == "grade" else line, outcome)
                for outcome in ["state", "grade"] * ("two classes" in learner.abilities.outcomes) + ["level"] * numbers
            )


@pytest.fixture(scope="module")
def saved():
    return wb.train(patients("state"), "logistic", **QUICK).to_bytes()


@pytest.mark.parametrize(("line", "outcome"), list(saveable_cases()))
def test_every_saveable_learner_and_step_predicts_the_same_after_saving(line, outcome):
    model, new = wb.train(patients(outcome), line, **QUICK), patients(outcome, rows=70)
    pd.testing.assert_frame_equal(wb.open_model(model.to_bytes()).predict(new), model.predict(new), rtol=1e-12)


@pytest.mark.parametrize("name", [name for name, kind in OF_TABLES.items() if kind.abilities.outcomes >= FOLLOW_UP])
def test_every_learner_of_follow_up_predicts_the_same_after_saving(name):
    model, new = wb.train(patients("ending"), name, **QUICK, **FOLLOWED), patients("state", rows=70)
    pd.testing.assert_frame_equal(wb.open_model(model.to_bytes()).predict(new), model.predict(new), rtol=1e-12)


def test_a_change_in_the_arithmetic_is_caught_when_the_model_opens(saved, monkeypatch):
    monkeypatch.setattr(linear.LinearModel, "scores", lambda self, x: 1.01 * x @ self.weights + self.intercepts)
    with pytest.raises(WorkbenchError, match="no longer gives the predictions"):
        wb.open_model(saved)


def test_the_probe_rows_are_no_ones(saved):
    arrays = {name: content for name, content in members(saved).items() if name.endswith(".npy")}
    probes = np.frombuffer(list(arrays.values())[-2][128:]).reshape(-1, 3)
    assert len(probes) > 10 and not np.isin(probes[:, 0], patients("state")["age"]).any()


def core(content):
    return content["trained"]["model"]["model"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda content: core(content).update({"$kind": "this:s"}), "unknown kind"),
        (lambda content: core(content).update({"$kind": "column"}), "damaged"),
        (lambda content: core(content).update(predict="print"), "damaged"),
        (lambda content: core(content).update(weights=[1, 2]), "'weights' is missing or of the wrong type"),
        (lambda content: core(content)["link"].update(classes=10**12), "differ about its classes"),
        (lambda content: core(content)["link"].update(slope=2), "no longer gives"),
        (lambda content: content["trained"].update(threshold=7), "not a risk"),
        (lambda content: content["trained"]["columns"].pop(), "do not match its predictors"),
        (lambda content: content["trained"]["ranges"].update(seen=[[], [], [9]]), "label that it lacks"),
    ],
)
def test_a_tampered_model_is_refused(saved, change, message):
    with pytest.raises(WorkbenchError, match=message):
        wb.open_model(edited(saved, change))
    assert "this" not in sys.modules


def test_a_file_cannot_name_a_module_to_import(saved):
    with pytest.raises(WorkbenchError, match="this release lacks"):
        wb.open_model(edited(saved, lambda header: header["about"].update(learner="this:s"), "header.json"))
    assert "this" not in sys.modules


def test_an_index_past_the_end_is_refused(saved):
    parts = members(saved)
    with pytest.raises(WorkbenchError, match="damaged"):
        wb.open_model(zipped(parts | {"arrays/0.npy": npy_bytes(np.array([0, 10**9]))}))


def test_a_tree_that_loops_cannot_hang():
    model = wb.train(patients("state"), "tree depth=2", **QUICK)
    tree = model.trained.model.model
    looped = replace(tree, nodes=replace(tree.nodes, children=np.zeros_like(tree.nodes.children)))
    crafted = replace(model.trained, model=replace(model.trained.model, model=looped))
    assert wb.open_model(model_bytes(crafted)).predict(patients("state"))["p_ill"].nunique() == 1


@pytest.mark.parametrize("line", ["forest trees=3", "boosting rounds=3", "naive-bayes", "knn k=3"])
def test_a_model_with_any_array_spoilt_is_refused_or_predicts(line):
    parts, new, refused = members(wb.train(patients("state"), line, **QUICK).to_bytes()), patients("state"), 0
    arrays = re.findall(r"arrays/\d+\.npy", json.dumps(core(json.loads(parts["content.json"]))))
    for name in arrays:
        array = np.load(io.BytesIO(parts[name]))
        for spoilt in (array[:-1], array + 10**9, array - 10**9, array + 0.5, array[None], array.astype(bool)):
            try:
                scored = wb.open_model(zipped(parts | {name: npy_bytes(spoilt)})).predict(new)
            except WorkbenchError as error:
                refused += 1
                assert re.search("damaged|no longer gives", str(error))
            else:
                assert scored["p_ill"].between(0, 1).all()
    assert refused > 2 * len(arrays)


def test_neighbours_say_that_they_hold_patients_and_leaves_only_if_made_for_one():
    lines = {"knn": True, "forest trees=3 leaf=1": True, "forest trees=3": False, "naive-bayes": False}
    assert {line: wb.train(patients("state"), line, **QUICK).holds_patients for line in lines} == lines


def test_a_kernel_of_endless_degree_cannot_hang():
    saved = wb.train(patients("state"), "svm kernel=polynomial", **QUICK).to_bytes()
    with pytest.raises(WorkbenchError, match="impossible degree"):
        wb.open_model(edited(saved, lambda content: core(content)["kernel"].update(degree=10**12)))


def test_a_part_that_would_run_a_compiled_loop_is_refused():
    trained = wb.train(patients("state"), "pca | logistic", **QUICK).trained
    cohort = wb.compare(patients("state"), learners="majority", **QUICK).plan.cohort
    crafted = replace(trained, model=candidate_of("umap | logistic", ()).fit(cohort.sample, 1))
    with pytest.raises(WorkbenchError, match="no saved model has, 'umap'"):
        wb.open_model(model_bytes(crafted))
