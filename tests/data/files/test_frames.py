from datetime import date
from decimal import Decimal

import pandas as pd
import pytest

from tests.data.files.reading import codes, opened, refusal, values
from workbench import WorkbenchError, load

FRAME = pd.DataFrame(
    {
        "age": pd.array([61, None], dtype="Int64"),
        "dose": [Decimal("1.250"), Decimal("2.500")],
        "smoker": [True, False],
        "grade": pd.Categorical(["2", None], ["3", "2"]),
        "born": [date(1960, 1, 2), None],
        "seen": pd.to_datetime(["2024-03-09 02:00+02:00", None]),
        "stay": pd.to_timedelta(["36h", None]),
        "record": [2**60 + 1, 2**60 + 2],
        "crp": ["<5", "48"],
    },
    index=[7, 3],
)
EXPECTED = {
    "age": [61, None],
    "dose": [1.25, 2.5],
    "smoker": ["True", "False"],
    "grade": ["2", None],
    "born": [pd.Timestamp("1960-01-02"), None],
    "seen": [pd.Timestamp("2024-03-09"), None],
    "stay": [1.5, None],
    "record": [str(2**60 + 1), str(2**60 + 2)],
    "crp": [5, 48],
}


@pytest.mark.parametrize("read", [load, lambda frame: opened(frame.to_parquet(), "ward.parquet")])
def test_typed_columns_become_numbers_categories_and_dates(read):
    dataset = read(FRAME)
    assert (values(dataset), codes(dataset), list(dataset.frame.index)) == (EXPECTED, ["beyond-limits"], [0, 1])


def test_names_become_different_strings_and_a_named_index_a_column():
    frame = pd.DataFrame([[1, 2, 3]], columns=[0, "a", "a"], index=pd.Index(["P1"], name="patient"))
    assert list(load(frame).frame) == ["patient", "0", "a", "a_2"]


def test_labels_are_strings():
    assert values(load(pd.DataFrame({"grade": pd.Categorical([2.0, 0.5])}))) == {"grade": ["2", "0.5"]}


def test_the_dataset_does_not_change_with_the_frame():
    frame = pd.DataFrame({"age": [61.0, 47.0], "dx": pd.Categorical(["flu", "gout"])})
    dataset = load(frame)
    frame.loc[0, ["age", "dx"]] = [1.0, "gout"]
    assert values(dataset) == {"age": [61, 47], "dx": ["flu", "gout"]}


def test_the_digest_follows_values_and_names():
    changed = [FRAME, FRAME.rename(columns={"age": "years"}), FRAME.assign(age=1), FRAME.assign(smoker=True)]
    assert len({load(frame).source.sha256 for frame in [FRAME.copy(), *changed]}) == 4


def test_an_empty_frame_and_lists_in_parquet_are_refused():
    with pytest.raises(WorkbenchError, match="no rows"):
        load(FRAME[:0])
    assert "'ecg' holds lists" in refusal(pd.DataFrame({"ecg": [[1, 2]]}).to_parquet(), "ward.parquet")
