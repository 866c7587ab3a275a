import gzip
import random
from contextlib import suppress
from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.data.files.generated import TIDY_TEXT, clinic_table, damaged, datasets
from tests.data.files.reading import opened, values
from workbench import WorkbenchError, load
from workbench.data.files import arff, delimited
from workbench.data.files.arff_header import read_header
from workbench.data.files.opened import Mends
from workbench.data.write import table_bytes

ARFF = (
    b"% c\n@relation r\n@attribute age real\n@attribute 'dx 1' {flu,'hip, left',\"it's\"}\n@attribute note string\n"
    b"@attribute seen date 'yyyy-MM-dd'\n@attribute bmi integer [1,99]\n@data\n"
    + b"61,flu,'slept well',2024-03-09,24.5\n?,'hip, left',?,?,3e1\n47, \"it's\",'5\\%',2023-11-28, ?\n"
    * 3
)
SAMPLES = {
    "dense.arff": ARFF,
    "weighted.arff": ARFF.partition(b"@data")[0] + b"@data\n" + b"61,flu,a,?,2,{0.5}\n" * 12,
    "sparse.arff": ARFF.partition(b"@data")[0] + b"@data\n" + b"{0 61,2 'a b'}\n{1 flu,3 2024-03-09},{2}\n{}\n" * 4,
    "commas.csv": b'id,age,dx,seen,crp\n007,61.5,"hip, left",2024-03-09,<5\n012,NA,flu,2023-11-28,48\n031,47,Flu,,7\n',
    "semicolons.csv": b"Clinic\n\nbmi;n;seen\n24,5;1.250;28.11.2023 08:15\n31;7;09.03.2024\n-;12;01.02.2024\nSum;9;\n",
    "row-names.tsv": b"age\tdx\n1\t61\tflu\n2\t47\t\n3\t55\tgout\n",
    "weka.csv": b"'body mass',dx\n?,'hip, left'\n24.5,'Paget\\'s'\n20,?\n",
}


def outcome(name, content):
    """All that a caller could see of a file."""
    try:
        dataset = opened(content, name)
    except WorkbenchError as error:
        return str(error)
    weights = None if dataset.weights is None else dataset.weights.tolist()
    return values(dataset), dataset.guessed, dataset.findings, weights


def careful_outcome(name, content):
    with patch.object(arff, "fast_rows", return_value=None), patch.object(delimited, "fast_columns", return_value=None):
        return outcome(name, content)


@given(datasets())
def test_arff_keeps_every_table(dataset):
    again = opened(table_bytes(dataset, ".arff"), "again.arff")
    pd.testing.assert_frame_equal(again.frame, dataset.frame, check_exact=True)
    assert (again.weights is None and (dataset.weights is None or (dataset.weights == 1).all())) or (
        again.weights.tolist() == dataset.weights.tolist()
    )


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
@settings(max_examples=50)
@given(datasets(TIDY_TEXT, st.floats(-1e12, 1e12).map(lambda number: float(f"{number:.15g}")), weighted=False))
def test_csv_and_excel_keep_every_value(ending, dataset):
    dataset.frame.insert(0, "visit", 1.0)  # a row with nothing in it is no row in these formats
    assert values(opened(table_bytes(dataset, ending), f"again{ending}")) == values(dataset)


def test_no_patient_of_an_ordinary_table_is_taken_for_a_title_a_header_or_a_note():
    for seed in range(200):
        rng = np.random.default_rng(seed)
        frame = clinic_table(rng)
        content = frame.to_csv(index=False, sep=rng.choice(list(",;\t")), na_rep=rng.choice(["", "NA"]))
        again = opened(content).frame
        assert (list(again), len(again)) == (list(frame), len(frame)), content


@settings(max_examples=50)
@given(datasets())
def test_both_paths_agree_on_whatever_we_write(dataset):
    for ending in (".arff", ".csv"):
        name, content = f"again{ending}", table_bytes(dataset, ending)
        assert outcome(name, content) == careful_outcome(name, content)


@pytest.mark.parametrize("name", ["dense.arff", "weighted.arff"])
def test_quotes_spaces_and_weights_do_not_need_the_careful_path(name):
    content = SAMPLES[name] + b"%\n% end\n"
    assert arff.fast_rows(content, read_header(content, Mends()), [True, False, False, False, True])


@pytest.mark.parametrize("name", SAMPLES)
def test_both_paths_agree_on_a_damaged_file_and_raise_only_our_error(name):
    rng = random.Random(name)
    for _ in range(200):
        content = damaged(SAMPLES[name], rng)
        assert outcome(name, content) == careful_outcome(name, content), content


@pytest.mark.parametrize("form", ["xlsx", "parquet", "gzip"])
def test_a_damaged_binary_file_raises_only_our_error(form, ward):
    write = {
        "xlsx": partial(table_bytes, load(ward[:5]), ".xlsx"),
        "parquet": ward[:5].to_parquet,
        "gzip": partial(gzip.compress, ARFF, mtime=0),
    }
    content, rng = write[form](), random.Random(form)
    assert not isinstance(outcome("whole", content), str)
    for _ in range(150):
        with suppress(WorkbenchError):
            opened(damaged(content, rng), f"damaged.{form}")
