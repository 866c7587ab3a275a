"""Formulas against an evaluator that works a row at a time in plain Python. `WORKBENCH_FUZZ=1` runs many more."""

import math
import operator
import os
import random
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import cache

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import workbench as wb
from workbench.data.prepare.derive import derived
from workbench.data.prepare.formula import FormulaError, in_formula, parse_formula
from workbench.data.prepare.functions import FUNCTIONS

FUZZING = bool(os.environ.get("WORKBENCH_FUZZ"))
MANY = settings(max_examples=20_000, derandomize=False) if FUZZING else settings(max_examples=300)
NUMBERS = {"a": "a", "b.1": "b.1", "serum sodium": "[serum sodium]", "crp [mg/L]": "`crp [mg/L]`"}
OR, AND, NOT, RELATION, SUM, PRODUCT, SIGNED, POWER, ATOM = range(9)
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow}
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "!=": operator.ne,
}
CALLS = {
    "abs": (1, abs),
    "sqrt": (1, math.sqrt),
    "log": (1, math.log),
    "log10": (1, math.log10),
    "exp": (1, math.exp),
    "min": (3, min),
    "max": (2, max),
    "mean": (2, lambda x, y: (x + y) / 2),
}


@cache
def table():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({name: rng.choice([-2, -0.5, 0, 0, 1, 2, 3.25, 40, np.nan], 40) for name in NUMBERS})
    frame["sex"] = rng.choice(["male", "female", None], 40)
    frame["bp"] = rng.choice(["120/80", "95/60", "n.r.", None], 40)
    frame["lab"] = rng.choice(["<5", "7", "12.5", ">200"], 40)
    frame["seen"] = pd.Timestamp("2024-01-31") + pd.to_timedelta(rng.choice([0, 29, 400.5, np.nan], 40), unit="D")
    return wb.load(frame)


def strictly(compute, *parts):
    def value(row):
        given = [part(row) for part in parts]
        try:
            answer = None if None in given else compute(*given)
        except (ArithmeticError, ValueError):
            return None
        return answer if answer is None or math.isfinite(answer) else None

    return value


def bracketed(part, level):
    return part[0] if part[1] >= level else f"({part[0]})"


def number(rng, depth):
    """Its text, how tightly that binds, and its value for a row."""
    pick = rng.choice(["column", "column", "typed"] if depth <= 0 else [*ARITHMETIC, "minus", "call", "if", "other"])
    if pick == "column":
        name = rng.choice(list(NUMBERS))
        return NUMBERS[name], ATOM, lambda row: None if pd.isna(row[name]) else row[name]
    if pick == "typed":
        text = rng.choice(["0", "1", "2", "0.5", ".25", "1e1", "3."])
        return text, ATOM, lambda row: float(text)
    one, two = number(rng, depth - 1), number(rng, depth - rng.randint(1, 2))
    if pick == "^":
        return f"{bracketed(one, ATOM)}^{bracketed(two, SIGNED)}", POWER, strictly(math.pow, one[2], two[2])
    if pick in ARITHMETIC:
        level = SUM if pick in "+-" else PRODUCT
        text = f"{bracketed(one, level)} {pick} {bracketed(two, level + 1)}"
        return text, level, strictly(ARITHMETIC[pick], one[2], two[2])
    if pick == "minus":
        return f"-{bracketed(one, SIGNED)}", SIGNED, strictly(operator.neg, one[2])
    if pick == "call":
        name = rng.choice(list(CALLS))
        parts = [one, two, number(rng, 0)][: CALLS[name][0]]
        text = f"{name}({', '.join(part[0] for part in parts)})"
        return text, ATOM, strictly(CALLS[name][1], *(part[2] for part in parts))
    test = condition(rng, depth - 1)
    if pick == "if":
        chosen = {1: one[2], 0: two[2], None: lambda row: None}
        return f"if({test[0]}, {one[0]}, {two[0]})", ATOM, lambda row: chosen[test[2](row)](row)
    if rng.random() < 0.5:
        return f"coalesce({one[0]}, {two[0]})", ATOM, lambda row: two[2](row) if one[2](row) is None else one[2](row)
    return f"{bracketed(test, PRODUCT)} * 2", PRODUCT, strictly(lambda truth: 2.0 * truth, test[2])


def condition(rng, depth):
    pick = rng.choice(["relation", "missing", "label"] if depth <= 0 else ["relation", "and", "or", "not", "in"])
    if pick == "label":
        return 'sex = "male"', RELATION, lambda row: None if pd.isna(row["sex"]) else row["sex"] == "male"
    if pick in ("and", "or", "not"):
        one, two = condition(rng, depth - 1), condition(rng, depth - 1)
        if pick == "not":
            return f"not {bracketed(one, NOT)}", NOT, strictly(operator.not_, one[2])
        level, decisive = (AND, False) if pick == "and" else (OR, True)

        def value(row):
            both = [one[2](row), two[2](row)]
            return decisive if decisive in both else None if None in both else not decisive

        return f"{bracketed(one, level)} {pick} {bracketed(two, level)}", level, value
    one, two = number(rng, depth - 1), number(rng, depth - 1)
    if pick == "missing":
        return f"{bracketed(one, SUM)} is missing", RELATION, lambda row: one[2](row) is None
    sign = "in" if pick == "in" else rng.choice(list(RELATIONS))

    def holds(x, y):
        return RELATIONS.get(sign, operator.eq)(y if math.isclose(x, y, rel_tol=1e-12) else x, y)

    right = f"({two[0]})" if sign == "in" else bracketed(two, SUM)
    return f"{bracketed(one, SUM)} {sign} {right}", RELATION, strictly(holds, one[2], two[2])


def test_a_formula_gives_what_plain_python_gives_a_row_at_a_time():
    rng, rows, known = random.Random(None if FUZZING else 5), table().frame.to_dict("records"), 0
    count = 10_000 if FUZZING else 400
    for _ in range(count):
        text, _, value = rng.choice([number, number, condition])(rng, rng.randint(1, 4))
        found = derived(table(), f"x = {text}")[0].frame["x"]
        found = found.cat.codes.replace(-1, np.nan) if found.dtype == "category" else found
        expected = np.array([value(row) for row in rows], dtype=float)
        np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9, err_msg=text)
        known += np.isfinite(expected).mean()
    assert known > count / 2


def test_whole_years_are_birthdays_and_days_are_counted():
    rng = random.Random(2)
    born = [date(1904, 2, 29) + timedelta(rng.choice([0, 1461, rng.randrange(30_000)])) for _ in range(3000)]
    near = [date(day.year + rng.randrange(1, 90), day.month, min(day.day, 28)) for day in born]
    seen = [day + timedelta(rng.randrange(-1, 5)) for day in near]
    frame = pd.DataFrame({"born": pd.to_datetime(born), "seen": pd.to_datetime(seen)})
    lines = ["age = years(born, seen)", "lived = days(born, seen)", "back = years(seen, born)"]
    found, pairs = wb.load(frame, derive=lines).frame, list(zip(born, seen, strict=True))
    assert np.floor(found.age).tolist() == [b.year - a.year - ((b.month, b.day) < (a.month, a.day)) for a, b in pairs]
    assert found.lived.tolist() == [(b - a).days for a, b in pairs]
    assert np.allclose(found.age, found.lived / 365.25, atol=0.005) and (found.back == -found.age).all()


@pytest.mark.parametrize("digits", [-1, 0, 1, 2])
def test_rounding_is_that_of_the_decimals_as_written(digits):
    written = [Decimal(number) / 1000 for number in range(-30_000, 30_000, 5)]
    found = wb.load(pd.DataFrame({"v": list(map(float, written))}), derive=f"x = round(v, {digits})").frame.x
    assert found.tolist() == [float(each.quantize(Decimal(1).scaleb(-digits), ROUND_HALF_UP)) for each in written]


@MANY
@given(st.text(min_size=1, max_size=12).filter(lambda name: name.isprintable() and name == name.strip()))
def test_any_name_can_be_written_in_a_formula(name):
    formula = parse_formula(f"{in_formula(name)} = {in_formula(name)}")
    assert (formula.name, formula.root.form, formula.root.word) == (name, "column", name)


ATOMS = [
    *NUMBERS.values(),
    "sex",
    "bp",
    "lab",
    "seen",
    "missing",
    "0",
    "1",
    "-1",
    "1e308",
    '"/"',
    '"male"',
    '""',
    '"2024-02-29"',
]
SIGNS = ["+", "-", "*", "/", "^", "<", ">=", "=", "!=", " and ", " or ", " in ", " is ", " not ", ",", "(", ")", "."]


def _grown(parts):
    calls = st.builds("{}({})".format, st.sampled_from(list(FUNCTIONS)), st.lists(parts, max_size=3).map(", ".join))
    return calls | st.builds("({}{}{})".format, parts, st.sampled_from(SIGNS), parts)


@MANY
@given(st.recursive(st.sampled_from(ATOMS), _grown, max_leaves=8) | st.text(max_size=20))
def test_any_text_gives_a_column_or_an_error_that_has_its_place(text):
    try:
        dataset, change = derived(table(), f"x = {text}")
    except FormulaError as error:
        assert 0 <= error.start <= len(text) + 4
    else:
        column = dataset.frame["x"]
        assert len(column) == 40 and change.counts["Rows with a value"] == column.count()
        assert column.dtype.kind != "f" or not np.isinf(column).any()
