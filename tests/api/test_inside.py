import pickle
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.svm import SVC
from streamlit.testing.v1 import AppTest

import workbench as wb
from tests.scans import scans
from tests.store.write_samples import patients
from workbench.errors import WorkbenchError
from workbench.explain import regions
from workbench.explain.grid import Grid
from workbench.learners.link import plain_link
from workbench.learners.parts import Layers, ModelParts
from workbench.learners.rows import all_rows
from workbench.learners.scoring import ScoringLearner, ScoringModel
from workbench.registry import LEARNERS, MODEL_VIEWS
from workbench.views.model_view import ModelView
from workbench.views.view import Shown

VIEWS = {
    "svm": ["regions", "margin"],
    "svm kernel=linear": ["regions", "margin", "weights"],
    "mlp hidden=3,2 learning_rate=0.01/0.1": ["regions", "network", "loss", "descent"],
    "pca | rbf": ["regions", "centres"],
    "tree": ["tree", "regions"],
    "knn": ["regions"],
}


@pytest.fixture
def diagonal():
    """Patients are ill where a + b is over 100. The column `noise` says nothing."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(0, 100, (400, 3)), columns=["noise", "a", "b"])
    return table.assign(outcome=np.where(table["a"] + table["b"] + rng.normal(0, 6, 400) > 100, "ill", "well"))


@pytest.mark.parametrize("outcome", ["state", "grade", "level"])
@pytest.mark.parametrize("line", VIEWS)
def test_each_learner_has_its_views_for_each_kind_of_outcome(line, outcome):
    opened = pickle.loads(pickle.dumps(wb.inside(patients(outcome), line)))  # as it comes from the app's worker
    assert opened.views == VIEWS[line]
    for view in map(opened.view, opened.views):
        assert len(view.table) and view.reading and view.chart.to_dict(validate=outcome == "grade")


def test_a_contour_follows_a_circle():
    grid = Grid.over((-2, 2), (-2, 2), 40)
    pieces = grid.contour(np.hypot(*grid.centres().T), 1.5)
    np.testing.assert_allclose(np.hypot(pieces["x"], pieces["y"]), 1.5, atol=0.005)
    assert np.hypot(pieces["x2"] - pieces["x"], pieces["y2"] - pieces["y"]).sum() == pytest.approx(3 * np.pi, rel=0.01)


@pytest.mark.parametrize("line", ["logistic", "SMO", "perceptron"])
def test_the_boundary_is_found_over_the_two_predictors_that_matter(diagonal, line):
    opened = wb.inside(diagonal, line)
    assert set(opened.model.telling_pair) == {"a", "b"}
    found = regions.over_predictors(opened.model, "a", "b")
    assert len(found.lines) and (found.lines["x"] + found.lines["y"]).between(90, 110).all()
    assert (found.cells.query("x + y > 115")["predicted"] == "ill").all()
    np.testing.assert_array_equal(found.points[["x", "y"]], diagonal.loc[found.points["row"] - 1, ["a", "b"]])


def test_the_shading_is_what_the_saved_model_predicts(ward):
    cells = wb.inside(ward, "mlp").regions("pulse", "unit").table.iloc[::97]
    new = pd.DataFrame({"pulse": (cells["x"] + cells["x2"]) / 2, "temperature": ward["temperature"].median()})
    new["unit"] = np.array(["clinic", "icu", "ward"])[((cells["y"] + cells["y2"]) / 2).round().astype(int)]
    np.testing.assert_allclose(cells["value"], wb.train(ward, "mlp", folds=2, repeats=1).predict(new)["p_ill"])


def test_components_are_those_of_scikit_learn(ward):
    model = wb.inside(ward, "logistic").model
    points = regions.over_components(model).points
    np.testing.assert_allclose(points[["x", "y"]].abs(), np.abs(PCA(2).fit_transform(model.encoded.values)))


def test_a_large_table_draws_a_bounded_number_of_patients_and_no_wild_value(diagonal):
    table = pd.concat([diagonal] * 10, ignore_index=True).assign(noise=np.arange(4000) % 7)
    table.loc[0, "a"] = 1e6
    found = regions.over_predictors(wb.inside(table, "logistic").model, "a", "b")
    assert len(found.points) == 1000 and found.x.limits[1] < 110


def test_support_vectors_are_the_rows_within_the_margin(diagonal):
    opened = wb.inside(diagonal, "svm kernel=linear C=1")
    table, model = opened.margin().table, opened.model
    assert table["support vector"][table["margin"] < 0.98].all()
    assert not table["support vector"][table["margin"] > 1.02].any()
    peer = SVC(kernel="linear").fit(model.encoded.values, model.sample.y == model.outcome.focus).coef_[0]
    weights = opened.weights().table.set_index("predictor")["weight"][["noise", "a", "b"]]
    assert weights @ peer / np.linalg.norm(weights) / np.linalg.norm(peer) > 0.99


def test_wekas_models_show_their_weights_by_name(ward):
    table = ward.assign(sex=np.where(ward["outcome"] == "ill", "male", "female"))
    weights = wb.inside(table, "SMO", target="outcome").weights().table
    assert weights.iloc[0, :3].tolist() == ["sex = male", "ill", pytest.approx(2, abs=0.01)]
    links = wb.inside(ward, "MultilayerPerceptron -H 2 -N 20").network().table
    assert links.groupby("layer").size().tolist() == [5 * 2, 2 * 2] and "unit = icu" in set(links["from"])
    assert wb.inside(patients("grade"), "SMO").weights().table["output"].nunique() == 3


@pytest.mark.parametrize("line", ["logistic", "SMO"])
@pytest.mark.parametrize(("positive", "sign"), [("ill", 1), ("well", -1)])
def test_weights_speak_for_the_positive_class(diagonal, line, positive, sign):
    strongest = wb.inside(diagonal, line, positive=positive).weights().table.iloc[0]
    assert (strongest["output"], np.sign(strongest["weight"])) == (positive, sign)


def test_the_network_lists_every_weight_and_its_path_runs_downhill(diagonal):
    opened = wb.inside(diagonal, "mlp hidden=5,4 epochs=12")
    assert opened.network().table.groupby("layer").size().tolist() == [3 * 5, 5 * 4, 4]
    assert opened.loss().table["epoch"].tolist() == list(range(1, 13))
    path = opened.descent().table
    assert path["loss"].iloc[-1] < path["loss"].iloc[0] / 2
    assert path.query("kept")[["epoch", "x", "y"]].to_numpy().tolist() == [[12, 0, 0]]


def test_centres_are_in_the_units_of_the_file_after_any_step():
    rng, ill = np.random.default_rng(0), np.arange(200) % 2
    table = pd.DataFrame({"crp": rng.normal(5 + 95 * ill, 1), "unit": np.where(ill, "icu", "ward")})
    table["outcome"] = np.where(ill ^ (rng.random(200) < 0.1), "ill", "well")
    centres = wb.inside(table, "standardise | rbf centres=2 width=1.5").centres().table
    np.testing.assert_allclose(centres["crp"], [100, 5], atol=0.5)
    assert centres[["rows nearest", "width", "unit"]].to_numpy().tolist() == [[100, 1.5, "icu"], [100, 1.5, "ward"]]


def test_centres_are_ranked_by_the_risk_of_their_patients(ward):
    shown = wb.inside(ward, "rbf centres=9", positive="ill").centres()
    risks = wb.train(ward, "rbf centres=9", positive="ill", folds=2, repeats=1).predict(ward)["p_ill"]
    table = shown.table
    assert table["risk"].is_monotonic_decreasing and table["rows nearest"].sum() == 160
    assert np.average(table["risk"], weights=table["rows nearest"]) == pytest.approx(risks.mean())
    for _, centre in table.iterrows():
        label = f"risk {centre['risk']:.0%}, {centre['rows nearest']} patient"
        assert (label in shown.chart.to_json()) == (centre["rows nearest"] >= 5)


@pytest.mark.parametrize(("outcome", "column"), [("grade", "likeliest class"), ("number", "prediction")])
def test_centres_of_other_outcomes_say_what_is_predicted(ward, outcome, column):
    values = pd.qcut(ward["pulse"], 3, ["low", "mid", "high"]) if outcome == "grade" else ward["pulse"] * 2 + 1
    table = wb.inside(ward.assign(outcome=values), "rbf centres=12", target="outcome").centres().table
    if outcome == "grade":
        assert table[column].head(3).nunique() == 3
    else:
        assert table[column].corr(table["pulse"]) > 0.9


@pytest.mark.parametrize("line", ["logistic", "SMO"])
def test_a_mark_that_few_patients_have_does_not_outrank_a_number(line):
    rng = np.random.default_rng(0)
    age, rare = rng.uniform(20, 80, 1000), np.arange(1000) < 12
    ill = rare | (rng.logistic(size=1000) < (age - 60) / 17)
    table = pd.DataFrame(
        {"age": age, "ward": np.where(rare, "icu", "general"), "outcome": np.where(ill, "ill", "well")}
    )
    weights = wb.inside(table, line).weights().table
    assert weights["predictor"].tolist() == ["age", "ward = icu"]
    if line == "logistic":
        assert weights["per SD"][0] == pytest.approx(age.std() / 17, rel=0.2)
    else:  # Weka scales a number to run from 0 to 1
        np.testing.assert_allclose(weights["per SD"], weights["weight"] * [age.std() / np.ptp(age), rare.std()])


def test_the_tree_asks_its_questions_in_the_units_of_the_file():
    age, unit = np.tile(np.arange(20, 80), 2), np.repeat(["icu", "ward"], [50, 70])
    table = pd.DataFrame({"age": age, "unit": unit, "outcome": np.where((age > 44) & (unit == "ward"), "ill", "well")})
    nodes = wb.inside(table, "tree depth=2").tree().table
    assert set(nodes["answer"]) == {"All rows", "age ≤ 44.5", "age > 44.5", "unit = icu", "unit ≠ icu"}
    assert nodes.loc[nodes["value"].idxmax(), "rows"] == (table["outcome"] == "ill").sum()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda opened: opened.tree(), "no view of logistic called 'tree'"),
        (lambda opened: opened.regions("pulse", "pulse"), "two different"),
        (lambda opened: opened.regions("pulse"), "each of the two axes"),
        (lambda opened: opened.regions("pulse", "units"), "Did you mean 'unit'"),
    ],
)
def test_a_view_that_cannot_be_is_explained(ward, ask, message):
    with pytest.raises(WorkbenchError, match=message):
        ask(wb.inside(ward, "logistic"))


@pytest.mark.parametrize("line", ["tree depth=2", "rbf", "mlp", "svm kernel=linear"])
def test_names_stay_text_in_every_figure(ward, line):
    odd = '"]+<b>\\'
    table = ward.assign(unit=ward["unit"] + odd, outcome=ward["outcome"] + odd).add_suffix(odd)
    opened = wb.inside(table, line)
    views = [opened.regions(f"unit{odd}", f"pulse{odd}"), *map(opened.view, opened.views[1:])]
    pictures = [view.to_bytes("svg").decode() for view in views]
    assert not any("<b>" in each for each in pictures) and sum("&lt;b&gt;" in each for each in pictures) >= 2


def test_the_command_writes_a_figure_and_a_table_for_each_view(cli, ward_csv, tmp_path):
    status, text, _ = cli("inside", ward_csv, "--learner", "tree", "--components", "--out", tmp_path / "tree")
    assert status == 0 and "Start at the left" in text
    assert {path.name for path in (tmp_path / "tree").iterdir()} == {
        "regions.svg",
        "regions.csv",
        "tree.svg",
        "tree.csv",
    }


def test_the_command_writes_only_the_views_that_are_named_with_their_options(cli, ward_csv, tmp_path):
    asking = ("inside", ward_csv, "--learner", "tree depth=3", "--out", tmp_path / "top", "--view")
    status, _, error = cli(*asking, "margin")
    assert status == 2 and "no view of tree depth=3 called 'margin'" in error and not (tmp_path / "top").exists()
    status, text, _ = cli(*asking, "tree depth=0")
    assert status == 0 and "Boxes that end in" in " ".join(text.split())
    assert {path.name for path in (tmp_path / "top").iterdir()} == {"tree.svg", "tree.csv"}


@dataclass(frozen=True, eq=False)
class Sum(ScoringModel):
    def scores(self, x):
        return x.sum(axis=1, keepdims=True)

    def parts(self):
        return ModelParts(Layers((np.ones((3, 1)),)))


class Adder(ScoringLearner):
    name = title = "adder"

    def fit_encoded(self, training):
        return Sum(plain_link(all_rows(training).response, len(training.sample)), {})


class RowCount(ModelView):
    name = title = help = "rows"

    times: int = 1

    def show(self, model):
        return Shown(self.title, pd.DataFrame({"rows": [self.times * model.total]}), ["A table alone."])


@pytest.fixture
def additions(monkeypatch):
    monkeypatch.setitem(sys.modules, "workbench.added", sys.modules[__name__])
    monkeypatch.setitem(LEARNERS, "adder", "added:Adder")
    monkeypatch.setitem(MODEL_VIEWS, "rows", "added:RowCount")


def test_a_new_learner_has_the_views_of_the_parts_that_it_declares(additions, diagonal):
    opened = wb.inside(diagonal, "adder", positive="ill")
    assert opened.views == ["regions", "weights", "rows"]
    # Its score speaks for the second class, which is "well".
    assert sorted(opened.weights().table.iloc[:, :3].to_numpy().tolist()) == [
        [name, "ill", -1] for name in ("a", "b", "noise")
    ]


def test_a_new_view_reaches_the_command_with_its_options(additions, cli, ward, ward_csv, tmp_path):
    assert cli("inside", ward_csv, "--learner", "logistic", "--view", "rows times=2", "--out", tmp_path / "new")[0] == 0
    assert pd.read_csv(tmp_path / "new" / "rows.csv")["rows"].tolist() == [2 * len(ward)]


def page_of(opened, name):
    from workbench.ui.pages.inside import show_view

    show_view(opened, name)


@pytest.mark.parametrize("name", MODEL_VIEWS)
def test_every_view_reaches_the_page_with_an_input_for_each_option(ward, name):
    table = scans(40)[0] if name == "highlights" else ward
    opened = wb.inside(table, next((line for line, names in VIEWS.items() if name in names), "Logistic"))
    page = AppTest.from_function(page_of, args=(opened, name), default_timeout=60).run()
    assert not page.exception and not page.error
    assert page.get("vega_lite_chart") or (name == "text" and (page.code or page.dataframe))
    inputs = [*page.selectbox, *page.toggle, *page.text_input, *page.multiselect]
    assert len(inputs) == len(opened.kind(name).model_fields)


def test_the_page_keeps_the_axes_apart_and_hides_them_for_components(diagonal):
    page = AppTest.from_function(page_of, args=(wb.inside(diagonal, "logistic"), "regions"), default_timeout=60).run()
    page.selectbox[0].set_value(page.selectbox[1].value).run()
    assert not page.error and page.selectbox[0].value != page.selectbox[1].value
    page.toggle[0].set_value(True).run()
    assert not page.selectbox and "flat slice" in page.caption[0].value


def test_a_small_tree_is_drawn_whole_with_short_cuts_and_each_leafs_class():
    dose = np.arange(160) * 1.23456789
    table = pd.DataFrame({"dose": dose, "outcome": np.where(np.arange(160) // 20 % 2, "ill", "well")})
    shown = wb.inside(table, "J48", preset="weka").tree()
    layers = shown.chart.layer
    boxes, leaves = layers[1].data, layers[-1].data
    assert shown.table["depth"].max() > 4 and len(boxes) == len(shown.table)
    assert "dose ≤ 23.46" in set(boxes["title"]) and "dose ≤ 23.45678991" in set(shown.table["answer"])
    assert leaves.sort_values("y")["called"].tolist() == ["well", "ill"] * 4
