"""Files that earlier releases wrote must go on opening, and giving what they gave then."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import workbench as wb
from tests.scans import scans
from tests.store.fuzzing import attempts
from tests.store.write_samples import NETWORK, QUICK, SAMPLES, patients
from workbench.fitted import Fitted, parts
from workbench.registry import LEARNERS, SCHEMES, STEPS
from workbench.store.model_file import MODEL, UNCHECKED_KINDS
from workbench.store.study_file import STUDY, open_study, save_study
from workbench.views.importance import Importance
from workbench.weka.schemes import parse_scheme

STUDIES, MODELS = sorted(SAMPLES.glob("*/*.wbstudy")), sorted(SAMPLES.glob("*/*.wbmodel"))
NETWORK_KINDS = {"cnn", "convnet", "exposure", "pixels-alone"}  # their sample needs PyTorch, so it stands apart


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


def assert_as_written(found, expected):
    pd.testing.assert_frame_equal(found.astype(expected.dtypes), expected, atol=1e-5)


def test_every_format_version_has_a_sample():
    versions = {f"{form.noun}-{version + 1}" for form in (STUDY, MODEL) for version in range(form.version)}
    assert {path.parent.name for path in STUDIES + MODELS} == versions


@pytest.mark.parametrize("path", STUDIES, ids=name_of)
def test_a_study_opens_with_its_predictions(path):
    result = open_study(path)
    assert_as_written(result.predictions(), pd.read_csv(path.with_suffix(".csv")))
    assert result.kept and result.findings


def test_a_study_of_format_1_brings_its_threshold_and_its_views_into_its_report():
    opened = wb.open_study(SAMPLES / "study-1" / "views.wbstudy")
    assert opened.result.report.threshold == 0.3
    assert set(opened.result.report.views) == {
        "subgroups column=age cuts=60",
        "importance learner=logistic",
        "dependence predictor=age",
        "learning-curve",
    }
    assert [run.ignores_predictors for run in opened.result.runs] == [False, True]
    assert set(opened.view("subgroups", column="age", cuts=[60]).subgroup) == {"under 60", "60 and over"}
    page = opened.report_bytes(".html").decode()
    for words in ("Characteristics of the participants", "Riley", "when a predictor is shuffled", "Learning curves"):
        assert words in page


@pytest.mark.parametrize("path", MODELS, ids=name_of)
def test_a_model_gives_the_predictions_that_it_gave(path):
    table = pd.read_csv(path.with_suffix(".csv"))
    assert_as_written(wb.open_model(path).predict(table.iloc[:, :3]).drop(columns=["row", "flags"]), table.iloc[:, 3:])


def test_every_kind_that_can_be_saved_is_in_a_sample():
    for table in (LEARNERS, STEPS):
        for name in table:
            table.look_up(name)
    for scheme in SCHEMES:
        parse_scheme(scheme)
    ours = {kind for kind, cls in Fitted.kinds.items() if cls.__module__.startswith("workbench.")}
    sampled = {part.kind for path in MODELS for part in parts(list(vars(wb.open_model(path).trained).values()))}
    assert ours - sampled <= {*UNCHECKED_KINDS, *NETWORK_KINDS}


def test_a_convolutional_network_gives_the_predictions_that_it_gave(torch):
    model, risks = wb.open_model(NETWORK), pd.read_csv(NETWORK.with_suffix(".csv"))
    assert {part.kind for part in parts(model.trained.model)} >= NETWORK_KINDS
    assert_as_written(model.predict(scans(4)[0])[list(risks)], risks)


def test_a_new_process_opens_each_model_without_scikit_learn_or_an_unchecked_loop():
    """Most compiled loops do not check their indices, and a file's arrays must never reach one of those."""
    script = (
        "import gc, pathlib, sys, numba, workbench as wb\n"
        "for path in map(pathlib.Path, sys.argv[1:]): wb.open_model(path).predict(path.with_suffix('.csv'))\n"
        "kernels = [each for each in gc.get_objects() if type(each) is numba.core.registry.CPUDispatcher]\n"
        "unchecked = [each for each in kernels if not each.targetoptions.get('boundscheck')]\n"
        "print(bool(unchecked), [each.__name__ for each in unchecked if each.signatures], 'sklearn' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, *MODELS], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == "True [] False"


@pytest.mark.parametrize("kind", ["study", "model"])
def test_a_mangled_file_works_or_is_refused(kind):
    outcomes = dict(attempts(kind, range(200)))
    assert {seed: outcome for seed, outcome in outcomes.items() if outcome not in ("opened", "refused")} == {}
    assert {"opened", "refused"} <= set(outcomes.values())


@pytest.mark.parametrize("name", ["text.csv", "arrow.parquet", "spss.sav", "sheet.xlsx"])
def test_a_model_of_format_1_reads_a_table_as_its_release_did(name):
    folder = SAMPLES / "model-1" / "readings"
    opened, risks = wb.open_model(folder / f"{name}.wbmodel"), pd.read_csv(folder / "risks.csv")
    for model in (opened, wb.open_model(opened.to_bytes())):
        np.testing.assert_allclose(model.predict(folder / name)["p_ill"], risks[name], atol=1e-6)
        np.testing.assert_allclose(model.predict(wb.load(folder / name))["p_ill"], risks[f"loaded {name}"], atol=1e-6)


def test_running_a_study_of_the_last_release_again_says_that_the_learners_have_changed(tmp_path):
    table = patients("state", 96)
    comparison = wb.compare(table, target="state", **QUICK)
    comparison.save(tmp_path / "new.wbstudy")
    save_study(replace(comparison.completed(), versions={"workbench": "0.1.0"}), tmp_path / "old.wbstudy")
    old, new = (wb.run(tmp_path / f"{name}.wbstudy", table).result.findings for name in ("old", "new"))
    assert [each.seen for each in old if each not in new] == [
        "This study was last run with release 0.1.0. The learners have changed since, so the figures can differ."
    ]
    assert "have changed since" in wb.open_study(tmp_path / "old.wbstudy", table).figures(Importance()).note
