"""A Cox model as it is printed: how its sums give a risk, its baseline, and the check of proportional hazards."""

import numpy as np
import pandas as pd

from workbench.explain.equation.equation import Equation
from workbench.explain.equation.hazards import TOGETHER, Hazards
from workbench.numerals import p_value, plain
from workbench.report.summary import Json
from workbench.views.kit.blocks import Table
from workbench.views.kit.wording import sentences


def hazard_recipe(equation: Equation, hazards: Hazards, predicted: str, total: str) -> str:
    risk = hazards.typical_risk
    typical = (
        "" if risk is None else f"For a typical patient, with every term at its mean, the risk is {100 * risk:.3g}%"
    )
    first, moves = "The risk before recalibration" if hazards.moves else predicted, _moves_text(hazards, predicted)
    if not hazards.compete:
        return sentences(
            f"{first} = 1 − exp(−exp(L)), where L is {total}",
            "The intercept is the log of the baseline cumulative hazard by then, with every term at 0",
            *moves,
            typical,
        )
    return sentences(
        f"The event and the competing event each have a sum L: {total}",
        f"exp(L) is that cause's cumulative hazard{equation.by_when}, so the intercept is the log of its baseline",
        f"In each of the {len(hazards.shares)} stretches of time, let a be the event's exp(L) times its share, b the "
        "same for the competing event, and H the total of a + b over earlier stretches",
        f"{first} = the total over the stretches of exp(−H) × (1 − exp(−a − b)) × a / (a + b)",
        *moves,
        typical,
    )


def _moves_text(hazards: Hazards, predicted: str) -> list[str]:
    if not hazards.moves:
        return []
    steps = (
        f"{plain(slope, 6)} × M {'−' if shift < 0 else '+'} {plain(abs(shift), 6)}" for slope, shift in hazards.moves
    )
    return [
        f"With that risk as r, let M be ln(r / (1 − r)), and change M to {', and then to '.join(steps)}",
        f"{predicted} = 1 / (1 + exp(−M))",
        "The coefficients and hazard ratios are still those of development",
    ]


def hazard_summary(equation: Equation, hazards: Hazards) -> dict[str, Json]:
    """Its part of `show MODEL --json`."""
    baseline: dict[str, Json] = {
        "risk": _baseline_risk(equation),
        "typical_risk": hazards.typical_risk,
        "log_cumulative_hazard": dict(zip(hazards.causes, equation.estimates[0].tolist(), strict=True)),
        "shares": dict(zip(hazards.causes, hazards.shares.T.tolist(), strict=True)),
    }
    return {
        "baseline": baseline,
        "recalibrations": [{"slope": slope, "shift": shift} for slope, shift in hazards.moves],
        "proportional_hazards": None if hazards.tests is None else hazards.tests.to_dict("records"),
    }


def hazard_tables(equation: Equation) -> list[Table]:
    """Those of the two that it has."""
    hazards = equation.hazards
    if hazards is None:
        return []
    tested = [] if hazards.tests is None else [_test_table(equation, hazards, hazards.tests)]
    return [*tested, *([stretch_table(hazards)] if hazards.compete else [])]


def cause_heading(equation: Equation, output: int) -> str:
    return "The competing event" if output else f"The event, '{equation.outputs[0]}'"


def stretch_table(hazards: Hazards) -> Table:
    header = ["Stretch", "The event's share", "The competing event's share"]
    rows = [[str(at), *(f"{share:.6f}" for share in shares)] for at, shares in enumerate(hazards.shares, 1)]
    data = pd.DataFrame(dict(zip(header, [np.arange(len(rows)) + 1, *hazards.shares.T], strict=True)))
    return Table("stretches", "How each baseline hazard is spread over the time to the horizon.", header, rows, data)


def _test_table(equation: Equation, hazards: Hazards, tests: pd.DataFrame) -> Table:
    rows: list[list[str]] = []
    for cause, own in tests.groupby("cause", sort=False):
        rows += [[cause_heading(equation, hazards.causes.index(cause))]] if hazards.compete else []
        for row in own.itertuples():
            name = "All together" if row.predictor == TOGETHER else equation.titles.term(row.predictor)
            rows.append([name, f"{row.chi2:.2f}", str(row.df), p_value(row.p)])
    note = (
        "Score tests of a trend in each effect over the fitted follow-up, with time on the Kaplan–Meier scale "
        "(Grambsch and Therneau, 1994). A small p says that the hazard ratio changes with time. They take the "
        "records as independent."
    )
    return Table(
        "proportionality", "A check of proportional hazards.", ["Predictor", "χ²", "df", "p"], rows, tests, note
    )


def _baseline_risk(equation: Equation) -> float:
    return float(equation.predictions(equation.estimates[:1])[0, 1])
