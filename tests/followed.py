"""Invented cohorts whose true risks are known."""

import numpy as np
import pandas as pd

HORIZON = 365
OUTCOME = {"target": "status", "follow_up": "days", "horizon": HORIZON}


def followed(rows=400, seed=0, hazard=1 / 700, leaving=1 / 600, competing=0.0):
    """`marker` doubles the hazard with each unit. Gives the table, and each patient's true risk by the horizon."""
    rng = np.random.default_rng(seed)
    marker, noise = rng.normal(size=(2, rows)).round(3)
    own = hazard * 2**marker
    ends = rng.exponential(size=(3, rows)) / np.maximum([np.full(rows, leaving), own, np.full(rows, competing)], 1e-12)
    status = np.array(["alive", "died", "transplant"])[ends.argmin(axis=0)]
    table = pd.DataFrame({"marker": marker, "noise": noise, "days": np.ceil(ends.min(axis=0)), "status": status})
    return table, own / (own + competing) * -np.expm1(-(own + competing) * HORIZON)


def dated(table, seed=0):
    """The same with two dates in place of the days."""
    start = pd.Timestamp("2015-01-01") + pd.to_timedelta(
        np.random.default_rng(seed).integers(900, size=len(table)), "D"
    )
    return table.assign(enrolled=start, last_seen=start + pd.to_timedelta(table.days, "D")).drop(columns="days")
