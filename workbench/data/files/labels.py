"""A column of words: categories or free text, and which spellings are one label."""

import re
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd
import pyarrow as pa

from workbench.data.files.cells import TEXT, Distinct
from workbench.data.spelling import ANSWERS, YES_AND_NO, answers, initials, label_key

ALWAYS_CATEGORIES = 20
MOST_MERGED = 10_000
MOST_SPELLINGS = 60
HETEROZYGOTE = re.compile(r"([a-z])(?!\1)(?i:\1)|([A-Z])(?!\2)(?i:\2)")
BAND = re.compile(
    r"(?:(?P<under><|under|below|less than)|(?P<upto><=|=<|≤|up to)|(?P<least>>=|=>|≥)|(?P<over>>|over|above|more than)"
    r"|(?P<bracket>[(\[]))?\s*(?P<number>-inf|-?\d+(?(bracket)(?:\.\d+)?|(?:[.,]\d+)?))"
    r"(?P<to>\s*(?:-|–|to)\s*[-<]?\d)?"
)
SIDES = {"under": -2, "upto": -1, "least": 1, "over": 2}


def are_categories(column: Distinct) -> bool:
    """Few labels, or labels that are each used twice on average."""
    return len(column.words) <= max(ALWAYS_CATEGORIES, int(column.counts.sum()) // 2)


def merged(column: Distinct) -> Distinct:
    """Labels that differ only in case, spaces or a final full stop, or as Y and Yes, under the commonest spelling."""
    # In genotypes such as AA, Aa and aa, the case is the meaning.
    if len(column.words) > MOST_MERGED or any(map(HETEROZYGOTE.fullmatch, column.words)):
        return column
    keys = list(map(label_key, column.words))
    in_full = initials(keys)
    keys = [in_full.get(key, key) for key in keys]
    if len(set(keys)) == len(keys):
        return column
    commonest: dict[str, str] = {}
    # Between spellings that are as common, the plainer wins: male before MALE.
    plainness = [word.swapcase() for word in column.words]
    for _, _, word, key in sorted(zip(-column.counts, plainness, column.words, keys, strict=True)):
        commonest.setdefault(key, word)
    position = {key: index for index, key in enumerate(commonest)}
    return Distinct(list(commonest.values()), column.spread([position[key] for key in keys], -1))


def as_answers(column: Distinct) -> Distinct:
    """All the ways to say yes under one label, and those to say no under another."""
    if not 1 < len(column.words) <= MOST_SPELLINGS or all(word[-1].isdigit() for word in column.words):
        return column
    if not any(word.casefold().removesuffix(".") in ANSWERS for word in column.words):
        return column
    plain = merged(column)
    keys = list(map(label_key, plain.words))
    says = answers(keys)
    if len(says) == len(set(says.values())) or not any(re.search(r"[^\d.]", key) for key in says):
        return column
    uses = dict(zip(keys, plain.counts.tolist(), strict=True))
    # Two labels that belong together, where the column has such a pair; words say more than signs and digits.
    pairs = [pair for pair in YES_AND_NO if pair[0] in says and pair[1] in says]
    worded = sorted(says, key=lambda key: (key.isalpha(), uses[key]))
    chosen = {True: pairs[0][0], False: pairs[0][1]} if pairs else {says[key]: key for key in worded}
    kept = [key for key in keys if key not in says or key in chosen.values()]
    moved = [kept.index(chosen[says[key]] if key in says else key) for key in keys]
    return Distinct([plain.words[keys.index(key)] for key in kept], plain.spread(moved, -1))


def as_categories(column: Distinct) -> pd.Categorical:
    """Labels in an order that does not depend on the rows', with 2 before 10."""
    labels = sorted(column.words, key=_natural if len(column.words) <= MOST_MERGED else None)
    position = {label: index for index, label in enumerate(labels)}
    codes = column.spread(np.array([position[word] for word in column.words], dtype=int), -1)
    return categories(codes, tuple(labels))


def categories(codes: np.ndarray, labels: tuple[str, ...]) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=_dtype(labels), validate=False)


def as_strings(column: Distinct) -> pd.api.extensions.ExtensionArray:
    return pd.array(pa.array(column.words, TEXT).take(pa.array(column.codes, mask=column.codes < 0)), dtype="str")


_dtypes: WeakValueDictionary[tuple[str, ...], pd.CategoricalDtype] = WeakValueDictionary()


def _dtype(labels: tuple[str, ...]) -> pd.CategoricalDtype:
    """Thousands of columns may share their labels, and a type is slow to make. It is kept only while it is in use."""
    dtype = _dtypes.get(labels)
    if dtype is None:
        dtype = _dtypes[labels] = pd.CategoricalDtype(pd.Index(labels, dtype="str"))
    return dtype


def in_band_order(labels: list[str]) -> list[str]:
    """By the number at which each starts, if any is a band: <=20, 20-50, >50. Labels such as `unknown` come last."""
    if len(labels) > MOST_SPELLINGS:
        return labels
    bands = {label: found for label in labels if (found := BAND.match(label.casefold()))}
    if not any(found[part] for found in bands.values() for part in (*SIDES, "bracket", "to")):
        return labels

    def start(label: str) -> tuple[float, int]:
        if (found := bands.get(label)) is None:
            return np.inf, 0
        number = re.sub(r"(?<!^0),(?=\d{3}$)", "", found["number"]).replace(",", ".")
        return float(number), sum(side for part, side in SIDES.items() if found[part])

    return sorted(labels, key=start)


def _natural(label: str) -> tuple[list[str], str]:
    return [run.zfill(20) if run.isdecimal() else run for run in re.split(r"(\d+)", label.casefold())], label
