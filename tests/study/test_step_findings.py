"""A step's findings about the rows that reach it."""

import numpy as np
import pytest

import workbench as wb
from workbench.study.planning import plan_for


@pytest.fixture
def sparse(ward):
    """A column that only every tenth patient has."""
    whole = ward.dropna().reset_index(drop=True)
    return whole.assign(tbg=np.where(whole.index % 10, np.nan, whole.index % 7 + 0.5))


def warned(table, **choices):
    findings = plan_for(wb.load(table), target="outcome", **{"learners": "J48"} | choices).cohort.findings
    return [each for each in findings if each.code == "smote-gaps"]


@pytest.mark.parametrize(
    "choices",
    [
        {"steps": "SMOTE", "learners": ["J48", "logistic"]},
        {"steps": ["Normalize", "SMOTE", "ReplaceMissingValues"], "preset": "weka"},
        {"learners": "SMOTE | J48"},
        {"learners": "FilteredClassifier -F SMOTE"},
    ],
)
def test_smote_warns_once_of_a_mostly_empty_column_and_the_remedy_works(sparse, choices):
    smallest = sparse[sparse["outcome"] == sparse["outcome"].value_counts().idxmin()]
    (finding,) = warned(sparse, **choices)
    assert f"{smallest['tbg'].isna().sum()} of the {len(smallest)} rows" in finding.seen
    assert (finding.level, finding.columns) == ("warning", ("tbg",))
    assert not warned(sparse, ignore=finding.remedy.ignore, **choices)
    assert warned(sparse, accept="smote-gaps", **choices)[0].level == "note"


@pytest.mark.parametrize("first", ["ReplaceMissingValues", "impute"])
def test_filling_the_gaps_first_quiets_it(sparse, first):
    assert not warned(sparse, steps=[first, "SMOTE"])


def test_it_sees_the_gaps_that_an_earlier_step_makes(sparse):
    coded = sparse.fillna({"tbg": 0})
    assert not warned(coded, steps="SMOTE")
    assert warned(coded, steps=["missing values=0 columns=tbg", "SMOTE"])


def test_a_result_and_a_converted_table_carry_it(sparse, tmp_path):
    compared = wb.compare(sparse, target="outcome", learners="J48", steps="SMOTE", folds=2, repeats=1)
    converted = wb.convert(sparse, tmp_path / "a.arff", steps="SMOTE", target="outcome")
    filled = wb.convert(sparse, tmp_path / "b.arff", steps=["ReplaceMissingValues", "SMOTE"], target="outcome")
    found = ["smote-gaps" in [each.code for each in findings] for findings in (compared.findings, converted, filled)]
    assert found == [True, True, False]
