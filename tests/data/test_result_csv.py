import csv
import io

import numpy as np
import pandas as pd
import pytest

from workbench.data.result_csv import csv_bytes


def rows(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"))))


def test_numbers_are_not_rounded_and_gaps_are_empty():
    frame = pd.DataFrame({"p": [0.1 + 0.2, np.nan], "row": [1, 2], "fold": pd.Categorical([None, 3])})
    assert rows(frame) == [["p", "row", "fold"], ["0.30000000000000004", "1", ""], ["", "2", "3"]]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=A1", "'=A1"])
@pytest.mark.parametrize("dtype", ["str", "category", object])
def test_text_that_a_spreadsheet_would_run_gets_an_apostrophe(text, dtype):
    assert rows(pd.DataFrame({text: pd.Series([text], dtype=dtype)})) == [[f"'{text}"], [f"'{text}"]]


def test_labels_that_only_look_like_formulas_keep_their_spelling():
    labels = ["-1", "+1", "-", "+", "+/-", "-ve", "a=b", 'said "no", twice']
    assert [row[0] for row in rows(pd.DataFrame({"label": labels}))[1:]] == labels


def test_only_a_file_with_other_letters_has_a_byte_order_mark():
    assert csv_bytes(pd.DataFrame({"φύλο": [1]})).startswith(b"\xef\xbb\xbf")
    assert csv_bytes(pd.DataFrame({"sex": [1]})).isascii()
