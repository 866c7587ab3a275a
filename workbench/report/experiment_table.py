"""Several tables' scores, as they are printed."""

from collections import Counter
from math import isnan, nan

import pandas as pd

from workbench import numerals
from workbench.errors import listing
from workbench.measures.measure import measure
from workbench.study.experiment import OPPOSITE, Results, experiment, friedman, ranking
from workbench.views.kit.printed import Notes, Printed


def experiment_table(results: Results, key: str | None = None, baseline: str | None = None) -> Printed:
    """Tables down and learners across, then each learner's tally against the baseline and its mean rank."""
    long, ranked, notes = experiment(results, key, baseline), ranking(results, key), Notes()
    learners, shown = list(long["learner"].cat.categories), measure(long["measure"].iloc[0])
    ranks = dict(zip(ranked["learner"], ranked["mean_rank"], strict=True))
    baseline = baseline or next(name for name in learners if name in ranks)
    rows: dict[str, list[str]] = {}
    for row in long.to_dict("records"):
        text = notes.marked(numerals.with_interval(row["value"], row["low"], row["high"], shown), row["reason"])
        rows.setdefault(row["dataset"], []).append(
            f"{text}, {row['standing']}" if row["standing"] in OPPOSITE else text
        )
    tally = Counter(zip(long["learner"], long["standing"], strict=True))
    tallies = {name: " / ".join(str(tally[name, each]) for each in ("better", "tie", "worse")) for name in ranks}
    tallies[baseline] = "baseline"
    cells = [
        *([dataset, *texts] for dataset, texts in rows.items()),
        ["Wins / ties / losses", *(tallies.get(name, numerals.DASH) for name in learners)],
        ["Mean rank", *(numerals.DASH if isnan(ranks.get(name, nan)) else f"{ranks[name]:.2f}" for name in learners)],
    ]
    whole = long.dropna(subset="rank")["dataset"].nunique()
    said = [
        f"The scores are {shown.in_sentence} with 95% intervals. Better and worse are "
        f"against {baseline}, at p under 0.05 after Holm's correction over each table's pairs.",
        f"Ranks count the tables on which every learner has a score: {whole} of {len(rows)}.",
    ]
    if blind := [name for name in learners if name not in ranks]:
        said.append(f"What ignores the predictors is not ranked: {listing(blind)}.")
    if not isnan(p := friedman(long)):
        said.append(f"Friedman's test that the ranks differ gives {numerals.p_stated(p)}.")
    return Printed(pd.DataFrame(cells, columns=["Table", *learners]), (*notes.lines(), *said))
