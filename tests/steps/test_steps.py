"""What holds for every step in the registry, and then what each one computes."""

from dataclasses import replace

import numpy as np
import pytest

from workbench.data.sample import Column, Predictors, Sample
from workbench.errors import WorkbenchError
from workbench.registry import FILTERS, STEPS
from workbench.steps.step import Transform, fit_steps
from workbench.store.plain import flattened
from workbench.study.lines import parse_step

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

# A step that is not named here runs with its defaults. The projections and Weka's filters have tests of their own.
VARIANTS = {
    "missing": ["missing values=0,b below=-2 above=40"],
    "impute": ["impute", "impute method=mean columns=skewed,ward"],
    "discretise": ["discretise", "discretise bins=3 method=width", "discretise cuts=1,2.5 columns=skewed"],
    "select": ["select k=2"],
    "balance": ["balance", "balance method=oversample", "balance method=undersample"],
    "pca": [],
    "umap": [],
}
LINES = [line for name in STEPS if name not in FILTERS for line in VARIANTS.get(name, [name])]
NAN = np.nan


def awkward(seed=0, rows=80):
    rng = np.random.default_rng(seed)
    y = (rng.random(rows) < 0.3).astype(np.intp)
    values = np.column_stack(
        [rng.normal(size=rows) + y, rng.lognormal(size=rows), rng.integers(0, 3, rows), np.full((rows, 2), [0.1, NAN])]
    )
    values[rng.random(values.shape) < 0.1] = NAN
    values.flags.writeable = False
    columns = (Column("marker"), Column("skewed"), Column("ward", ("a", "b", "c")), Column("flat"), Column("empty"))
    return Sample(Predictors(values, columns), y, 3)


def column(values, labels=None, weights=None):
    predictors = Predictors(np.array(values, dtype=float)[:, None], (Column("x", labels),))
    return Sample(predictors, np.arange(len(values)) % 2, 2, weights and np.array(weights, dtype=float))


def stepped(sample, *lines, seed=1):
    return fit_steps([parse_step(line) for line in lines], sample, seed)[1]


@pytest.mark.parametrize("line", LINES)
class TestEveryStep:
    def test_its_line_parses_back_and_it_describes_itself(self, line):
        step = parse_step(line)
        assert parse_step(step.line()) == step
        assert step.title and step.describe()[0].isupper() and step.describe().endswith(".")
        assert all(field.description for field in type(step).model_fields.values())

    def test_a_new_row_is_treated_alike_alone_or_among_others(self, line):
        transform, new = parse_step(line).fit(awkward(), 1), awkward(seed=1).predictors
        together = transform.apply(new)
        alone = [transform.apply(new.take(np.array([row]))) for row in range(len(new))]
        np.testing.assert_array_equal(np.vstack([each.values for each in alone]), together.values)
        assert alone[0].columns == together.columns
        assert not np.isinf(together.values).any()

    def test_it_looks_at_the_outcome_only_if_it_says_so(self, line):
        step, sample = parse_step(line), awkward()
        results = [
            stepped(replace(sample, y=y), line).predictors for y in (sample.y, np.arange(80) % 2, sample.y[::-1])
        ]
        same = all(np.array_equal(results[0].values, each.values, equal_nan=True) for each in results)
        assert same != step.supervised

    def test_it_fits_plain_data_that_can_be_saved(self, line):
        transform = parse_step(line).fit(awkward(), 1)
        assert isinstance(transform, Transform)
        assert transform.kind in repr(flattened(transform)[0])

    def test_rows_of_no_weight_do_not_count(self, line):
        sample, step = awkward(), parse_step(line)
        weighted = step.fit(replace(sample, weights=(np.arange(80) < 50) * 1.0), 1)
        fewer = step.fit(sample.take(np.arange(50)), 1)
        np.testing.assert_allclose(weighted.apply(sample.predictors).values, fewer.apply(sample.predictors).values)

    def test_it_works_on_one_row_and_after_a_selection(self, line):
        assert len(stepped(awkward().take(np.array([0])), line).predictors) == 1
        assert stepped(awkward(), "select k=1", line).predictors.names == ["marker"]


@pytest.mark.parametrize(
    ("line", "before", "after"),
    [
        ("missing values=0,999", [0, 5, 999], [NAN, 5, NAN]),
        ("missing below=1 above=5", [0, 1, 5, 6], [NAN, 1, 5, NAN]),
        ("impute", [1, 2, 9, 10, NAN], [1, 2, 9, 10, 5.5]),
        ("impute method=mean", [1, 2, 9, NAN], [1, 2, 9, 4]),
        ("standardise", [1, 3, NAN], [-1, 1, NAN]),
        ("normalise", [2, 4, 10, NAN], [0, 0.25, 1, NAN]),
        ("log", [1, np.e, NAN], [0, 1, NAN]),
        ("log", [0, np.e - 1, 1 - np.e], [0, 1, -1]),
        ("discretise bins=2", [1, 2, 3, 100, NAN], [0, 0, 1, 1, NAN]),
        ("discretise bins=2 method=width", [1, 2, 3, 100], [0, 0, 0, 1]),
        ("discretise", [0] * 9 + [1], [0] * 9 + [1]),
        ("discretise cuts=65,18", [17, 18, 65], [0, 1, 2]),
    ],
)
def test_a_step_computes_what_it_says(line, before, after):
    np.testing.assert_allclose(stepped(column(before), line).predictors.values[:, 0], after, atol=1e-12)


@pytest.mark.parametrize("line", ["impute", "impute method=mean", "standardise", "discretise bins=2"])
def test_a_weight_counts_as_copies(line):
    weighted = stepped(column([1, 2, 7, NAN], weights=[1, 1, 4, 1]), line)
    copied = stepped(column([1, 2, 7, NAN, 7, 7, 7]), line)
    np.testing.assert_allclose(weighted.predictors.values, copied.predictors.values[:4])


def test_categories_are_blanked_and_filled_by_label():
    sample = column([0, 1, 1, 2, 2, 2], labels=("0", "5", "Unknown"))
    assert stepped(sample, "missing values=unknown below=1", "impute").predictors.values[:, 0].tolist() == [0] + [1] * 5


def test_scaling_and_banding_describe_their_columns():
    assert [each.ranged for each in stepped(awkward(), "normalise columns=skewed").predictors.columns[:3]] == [0, 1, 0]
    banded = stepped(column([1]), "discretise cuts=18,65").predictors.columns[0]
    assert banded.labels == ("under 18", "18 to under 65", "65 or more")


def test_a_new_value_with_no_logarithm_stays_low():
    sample = column([20, 30])
    assert parse_step("log").fit(sample, 1).apply(column([0, -5]).predictors).values.max() < np.log(20)


@pytest.mark.parametrize("classes", [2, 4, 0])
def test_selection_finds_numbers_and_categories_despite_wild_values(classes):
    rng = np.random.default_rng(0)
    signal = rng.normal(size=300)
    values = rng.normal(size=(300, 200))
    values[:, 7] += signal
    values[:3, 7] = [1e6, -1e6, NAN]
    values[:, 20] = np.array([2, 0, 1])[np.digitize(signal + rng.normal(size=300), [-0.5, 0.5])]
    values[:, 21] = rng.integers(0, 60, 300)
    columns = tuple(Column(f"c{at}", tuple(map(str, range(60))) if at in (20, 21) else None) for at in range(200))
    y = np.argsort(np.argsort(signal)) * classes // 300 if classes else signal
    sample = Sample(Predictors(values, columns), y, classes)
    assert stepped(sample, "select k=2").predictors.names == ["c7", "c20"]
    assert len(stepped(sample, "select k=1 columns=c1,c2,c7").predictors.names) == 198


@pytest.mark.parametrize(("method", "total"), [("weights", 50), ("oversample", 90), ("undersample", 10)])
def test_balancing_gives_each_class_the_same_weight_and_keeps_the_rows(method, total):
    sample = replace(column(range(100)), y=(np.arange(100) < 10).astype(np.intp))
    balanced = stepped(sample, f"balance method={method}")
    assert np.bincount(balanced.y, balanced.weights) == pytest.approx([total, total])
    assert np.array_equal(balanced.weights, stepped(sample, f"balance method={method}").weights)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("missing", "say which values"),
        ("missing below=5 above=1", "would leave no value"),
        ("missing values=zero columns=marker", "only numbers"),
        ("log columns=ward", "hold categories: ward"),
        ("balance", "needs classes"),
        ("select k=0", "k is '0'"),
    ],
)
def test_a_step_that_cannot_work_says_why(line, message):
    with pytest.raises(WorkbenchError, match=message):
        stepped(replace(awkward(), classes=0), line)
