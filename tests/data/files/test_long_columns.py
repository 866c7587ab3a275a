"""What is read in bulk, from long columns, is what would have been read cell by cell."""

import random
from datetime import datetime, timedelta
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from tests.data.files.reading import opened, refusal, values
from workbench.data.files import kinds, odd_cells
from workbench.data.files.dates import parse_date
from workbench.data.files.many_dates import FEWEST_ALIKE, parse_dates
from workbench.errors import WorkbenchError

ODD = [
    "<5", "≥ 90", "<0,5", "> 1.500", "haemolysed", "-", "NA", "", " 7 ", "none", "12.5 H", "7 mg/L", "40%", "(3)",
    "V45.1", "1,2,4", "inf", "nan", "1 234", "007", "1-2", "5.", "3/4/2020", "1e3", "90+",
    "UNK", '="12"', "1,5", "\xa0", "e",
]  # fmt: skip
NUMBERS = ["{:.0f}", "{:.1f}", "{:.3f}", "{:.2e}", "-{:.2f}"]


def table(cells, name="crp"):
    return f"{name};ward\n" + "".join(f"{cell};A\n" for cell in cells)


def outcome(content, **reading):
    try:
        dataset = opened(content, **reading)
    except WorkbenchError as error:
        return str(error)
    book = dataset.codebook
    beyond = [(each.side.tolist(), each.read("limit").tobytes()) for each in book.beyond.values()]
    return values(dataset), dataset.guessed, dataset.findings, beyond, book.entries, list(book.earlier)


def test_a_few_cells_beyond_a_limit_leave_every_number_as_it_is():
    numbers = (np.arange(3_000) / 8 + 5).tolist()
    cells = ["<5", *numbers[1:2_000], "haemolysed", *numbers[2_001:]]
    with patch.object(odd_cells, "replace", wraps=odd_cells.replace) as taken:
        dataset = opened(table(cells))
    assert taken.called
    assert values(dataset)["crp"] == [*numbers[:2_000], None, *numbers[2_001:]]
    assert [each.seen[-11:] for each in dataset.findings if "2002" in each.seen] == ["line 2002)."]


@pytest.mark.parametrize("seed", range(60))
def test_numbers_with_odd_cells_are_read_the_same_either_way(seed):
    rng = random.Random(seed)
    form, mark, odd = rng.choice(NUMBERS), rng.choice(".,"), rng.sample(ODD, rng.randint(1, 3))
    share = rng.choice([0.002, 0.03, 0.2])
    numbers = (form.format(rng.uniform(1, 900)).replace(".", mark) for _ in range(2_100))
    content = table(rng.choice(odd) if rng.random() < share else cell for cell in numbers)
    reading = rng.choice([{}, {}, {"decimal": ","}, {"kinds": {"crp": "number"}}, {"beyond_limits": "missing"}])
    with patch.object(kinds, "among_numbers", return_value=None):
        careful = outcome(content, **reading)
    assert outcome(content, **reading) == careful


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%d.%m.%Y %H:%M", "%m/%d/%Y %I:%M:%S %p", "%d-%b-%Y", "%Y/%m/%d %H:%M"])
def test_a_long_column_of_dates_is_what_pandas_reads_when_told_the_form(form):
    cells = [(datetime(1931, 1, 1) + timedelta(days=17 * at, seconds=9_973 * at)).strftime(form) for at in range(2_000)]
    assert values(opened(table(cells, "seen")))["seen"] == pd.to_datetime(cells, format=form).tolist()


@pytest.mark.parametrize(
    "shape",
    [
        "##/##/20##", "#/#/##", "##-##-##", "####-##-##T##:##:##.###+##:##", "##.##.19## ##:## pm", "Mon, ## Feb 20##",
        "March #, 19## #:##:##,# -0#", "000#/0#/##", "## xyz 20##", "#.#.##", "##/##/20## ##:##:##.#######Z",
    ],
)  # fmt: skip
def test_dates_of_one_form_are_read_as_each_would_be_alone(shape):
    rng = random.Random(shape)
    digits = (rng.choices("0000111122369", k=len(shape)) for _ in range(10 * FEWEST_ALIKE))
    words = ["".join(b if a == "#" else a for a, b in zip(shape, each, strict=True)) for each in digits]
    np.testing.assert_array_equal(parse_dates(words), np.array(list(map(parse_date, words)), dtype=float))


HEADER = "@relation r\n@attribute a numeric\n@attribute dx {flu,gout}\n@attribute b numeric\n@data\n"


def test_comments_and_empty_lines_among_arff_rows_count_as_lines():
    rows = "1,flu,2\n%\n\n  % a, b, c\n3,gout,4\n\n5,flu,6\n"
    assert values(opened(HEADER + rows, "r.arff"))["a"] == [1, 3, 5]
    assert "line 12:" in refusal(HEADER + rows.replace("5,flu", "5,cold"), "r.arff")


def test_sparse_and_full_rows_may_follow_each_other():
    rows = ["{1 gout,2 7}", "1,flu,?", "{}", "{0 3}"]
    expected = {"a": [0, 1, 0, 3], "dx": ["gout", "flu", "flu", "flu"], "b": [7, None, 0, 0]}
    assert values(opened(HEADER + "\n".join(rows), "r.arff")) == expected
    assert values(opened(HEADER + "\n".join(rows[1:]), "r.arff")) == {name: each[1:] for name, each in expected.items()}
    assert "line 10: 'x' is not a number, but 'b'" in refusal(HEADER + "\n".join([*rows, "{2 x}"]), "r.arff")
