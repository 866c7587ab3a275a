import numpy as np
import pandas as pd
import pytest

import workbench as wb

OUTCOMES = ["ill", "grade", "level"]


def _patients(rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(30, 90, rows).astype(float),
            "crp": rng.lognormal(2, 0.8, rows).round(1),
            "change": rng.normal(0, 3, rows).round(1),
            "treated": rng.integers(0, 2, rows).astype(float),
            "smoker": rng.choice(["no", "yes"], rows, p=[0.3, 0.7]),
            "site": rng.choice(["east", "north", "south"], rows, p=[0.2, 0.5, 0.3]),
        }
    )
    level = ((table.age - 55) / 20) ** 2 + table.crp / 15 + (table.smoker == "yes") - table.treated - 1.5
    level += rng.logistic(size=rows)
    grade = np.array(["mild", "moderate", "severe"])[np.searchsorted([-0.7, 1], level)]
    return table.assign(ill=np.where(level > 0, "yes", "no"), grade=grade, level=level.round(3))


@pytest.fixture(scope="session")
def complete():
    """400 patients with three outcomes: `ill` has two classes, `grade` three, and `level` is a number."""
    return _patients(400, 0)


@pytest.fixture(scope="session")
def gappy(complete):
    table = complete.copy()
    table.loc[:29, "crp"], table.loc[20:44, "site"] = np.nan, None
    return table


@pytest.fixture(scope="session")
def awkward(complete):
    """New patients with gaps everywhere, wild values and an unknown label; and some whom training saw."""
    table = pd.concat([_patients(20, 1), complete[:40]], ignore_index=True).drop(columns=OUTCOMES)
    for at, name in enumerate(table.columns):
        table.loc[at, name] = None
    table.loc[6:8, ["age", "crp", "change"]] = [[2, 0, -40], [130, 900, 55], [60, -1, 0]]
    table.loc[9, "site"] = table.loc[10, "smoker"] = "unheard of"
    return table


@pytest.fixture(scope="session")
def followed(complete):
    """The same patients with tied `months`, some of them 0, until an `ending`. `relapse` takes a death as censoring."""
    rng = np.random.default_rng(2)
    rates = [
        np.full(400, 0.7),
        np.exp(complete["level"].to_numpy() / 3),
        np.exp((complete["age"].to_numpy() - 80) / 30),
    ]
    times = rng.exponential(30 / np.array(rates))
    ending = np.array(["censored", "relapse", "died"])[times.argmin(axis=0)]
    relapse = np.where(ending == "relapse", "yes", "no")
    return complete.drop(columns=OUTCOMES).assign(months=times.min(axis=0).round(), ending=ending, relapse=relapse)


@pytest.fixture(scope="session")
def cox(trained):
    def train(table, line, competing=False, **choices):
        target, other = ("ending", "relapse") if competing else ("relapse", "ending")
        choices |= {"positive": "relapse", "competing": ["died"]} if competing else {"positive": "yes"}
        return trained(table.drop(columns=other), line, target, follow_up="months", horizon=12, **choices)

    return train


@pytest.fixture(scope="session")
def recalibrated_cox(followed, cox):
    """To a cohort that relapses sooner."""
    model, rng = cox(followed, "cox penalty=0"), np.random.default_rng(3)
    sooner = followed.assign(months=followed["months"] / 2, change=rng.permutation(followed["change"]))
    return wb.recalibrate(model, wb.validate(model, sooner), slope=True)


@pytest.fixture(scope="session")
def trained():
    def train(table, line, target="ill", **choices):
        table = table.drop(columns=[name for name in OUTCOMES if name != target], errors="ignore")
        return wb.open_model(wb.train(table, line, target=target, folds=2, repeats=1, **choices).to_bytes())

    return train
