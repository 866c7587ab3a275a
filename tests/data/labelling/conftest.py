import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def written(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.fixture
def coded():
    """Most patients had surgery, so the rarer class is the one with the code 0."""
    rng = np.random.default_rng(0)
    sex, stage = rng.integers(1, 3, 120), rng.integers(1, 5, 120)
    surgery = (stage + sex + rng.normal(0, 1, 120) > 3.2).astype(int)
    return pd.DataFrame({"sex": sex, "wt": rng.normal(80, 9, 120).round(1), "stage": stage, "surgery": surgery})


@pytest.fixture
def coded_csv(coded, tmp_path):
    coded.to_csv(tmp_path / "ward.csv", index=False)
    return tmp_path / "ward.csv"


@pytest.fixture
def book(written):
    return written(
        "book.csv",
        "name,label,unit,values\nsex,Sex at birth,,1=male|2=female\nwt,Body weight,kg,\n"
        "stage,Stage,,1=I|2=II|3=III|4=IV\nsurgery,Treatment,,0=conservative|1=operated\n",
    )
