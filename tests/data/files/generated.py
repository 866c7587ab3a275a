"""Tables and files for property tests. `damaged` also serves a longer run of fuzzing."""

from datetime import datetime

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from workbench.data.dataset import Dataset, Source

ANY_TEXT = st.text(st.sampled_from("ab1 ,;'\"\\%{}?@=-\t\n\r\x1eéλ\u2028") | st.characters(codec="utf-8"), max_size=6)
# Text that a reader of CSV has no cause to tidy, to merge, or to take for a number or a gap.
TIDY_TEXT = st.from_regex(r"[=@]?[g-kλé][g-k,;'\"\\%{}=+-]{0,4}[g-k]( [g-k]{1,3})?", fullmatch=True)
NUMBERS = st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(10**12), 10**12).map(float)
DATES = st.datetimes(datetime(1800, 1, 1), datetime(2200, 1, 1)).map(lambda moment: moment.replace(microsecond=0))
PIECES = [
    *(bytes([letter]) for letter in b",;'\"\\%{}?@ \t\n\r\x00\xff-.0e<"),
    *(b"@data", b"@attribute", b" date ", b" string", b"NaN", b"inf", b"1e999", b"{0 1}", b",{2}", b"NA", b"\n\n"),
    *(b"9" * 30, b"1.234", b"1,234", b"01/02/03", b"Total", b"sep=;\n", "٣²é\u2028\xa0".encode(), b"yyyy", b"\\7"),
]


def dataset_of(frame, weights=None):
    return Dataset(frame, Source(name="made.arff", sha256=""), weights)


@st.composite
def datasets(draw, text=ANY_TEXT, numbers=NUMBERS, weighted=True):
    height = draw(st.integers(1, 6))

    def cells(values):
        return draw(st.lists(st.none() | values, min_size=height, max_size=height))

    columns = {}
    for name in draw(st.lists(text.filter(bool), min_size=1, max_size=5, unique=True)):
        kind = draw(st.sampled_from(["number", "category", "text", "date"]))
        if kind == "category":
            labels = draw(st.lists(text, min_size=1, max_size=4, unique=True))
            columns[name] = pd.Categorical(cells(st.sampled_from(labels)), pd.Index(labels, dtype="str"))
        else:
            values, dtype = {"number": (numbers, float), "text": (text, "str"), "date": (DATES, "M8[us]")}[kind]
            columns[name] = pd.Series(cells(values), dtype=dtype)
    weights = np.array(cells(st.floats(0, 9)), dtype=float) if weighted and draw(st.booleans()) else None
    return dataset_of(pd.DataFrame(columns), None if weights is None else np.nan_to_num(np.abs(weights), nan=0.5))


def damaged(content, rng):
    """The bytes after one to three random cuts, insertions, swaps or repeats."""
    for _ in range(rng.randint(1, 3)):
        at, other = rng.randint(0, len(content)), rng.randint(0, len(content))
        piece, end = rng.choice(PIECES), at + rng.choice([0, 0, 1, 1, 2, 8])
        edits = (piece, piece, piece, b"", content[other : other + rng.randint(1, 30)], rng.randbytes(1))
        content = content[:at] if rng.random() < 0.05 else content[:at] + rng.choice(edits) + content[end:]
    return content


def clinic_table(rng):
    """An ordinary table of mixed columns, some mostly empty. No row is wholly empty."""
    height = int(rng.choice([1, 2, 3, 8, 40, 120]))
    makers = {
        "age": lambda: rng.integers(18, 99, height),
        "flag": lambda: rng.integers(0, 2, height),
        "bmi": lambda: rng.normal(25, 4, height).round(1),
        "crp": lambda: np.where(rng.random(height) < 0.2, "<5", rng.integers(11, 200, height).astype(str)),
        "sex": lambda: rng.choice(["F", "M"], height),
        "smoker": lambda: rng.choice(["smoker", "never", "unknown"], height),
        "test": lambda: rng.choice(["+", "-"], height),
        "operation": lambda: rng.choice(["total", "partial", "none"], height),
        "id": lambda: [f"P{number}" for number in rng.permutation(height)],
        "note": lambda: [f"seen; bed {number}, well" for number in rng.integers(999, size=height)],
        "seen": lambda: (np.datetime64("2024-01-01") + rng.integers(300, size=height)).astype(str),
    }
    columns = {}
    for kind in rng.choice(list(makers), rng.integers(2, 9)):
        gaps = rng.random(height) < rng.choice([0, 0, 0.1, 0.7])
        columns[f"{kind} {len(columns)}" if kind in columns else str(kind)] = pd.Series(makers[kind]()).mask(gaps)
    return pd.DataFrame(columns | {"outcome": rng.choice([["well", "ill"], ["0", "1"]][rng.integers(2)], height)})
