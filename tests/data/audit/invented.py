"""Invented tables for the audit's tests."""

import numpy as np
import pandas as pd

from workbench.data.read import from_frame
from workbench.study.gather import gather
from workbench.study.study import Study


def markers(rows=300, columns=4, seed=0):
    """Noise, and an outcome that half of the rows have."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(rows, columns)).round(4)).add_prefix("m")
    return table.assign(outcome=rng.permutation(np.resize(["well", "ill"], rows)))


def visits(patients=60, each=4, spread=1.0, seed=0):
    """Each patient's rows in a run, with one outcome and with markers scattered about the patient's own."""
    table = markers(patients, 6, seed)
    table = table.loc[table.index.repeat(each)].reset_index(drop=True)
    table.iloc[:, :-1] += spread * np.random.default_rng(seed + 1).normal(size=(len(table), 6))
    return table, np.repeat(np.arange(patients), each)


def scales(rows, columns, levels, link, seed=0):
    """Small whole scores that rise together with the outcome, so that many rows are equal by chance."""
    rng = np.random.default_rng(seed)
    severity = rng.normal(size=(rows, 1))
    scores = np.digitize(link * severity + rng.normal(size=(rows, columns)), np.linspace(0, 2.5, levels - 1))
    ill = severity[:, 0] + rng.normal(size=rows) > 0.5
    return pd.DataFrame(scores).add_prefix("s").assign(outcome=np.where(ill, "ill", "well"))


def gathered(table, reserved=(), **choices):
    dataset = from_frame(table) if isinstance(table, pd.DataFrame) else table
    return gather(dataset, Study(source=dataset.source, **choices), reserved)


def finding(cohort, code):
    """The one finding with this code, or None."""
    found = [each for each in cohort.findings if each.code == code]
    assert len(found) <= 1
    return found[0] if found else None


def concerns(cohort):
    """The findings, without the question about the strongest predictors that every table gets."""
    return tuple(each for each in cohort.findings if each.code != "strongest")


def remedied(cohort, code):
    return gather(cohort.dataset, cohort.study.remedied(finding(cohort, code).remedy))


def same_partition(first, second):
    return first is not None and np.array_equal(pd.factorize(first)[0], pd.factorize(second)[0])
