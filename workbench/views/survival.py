"""What became of the patients over time, in groups by the risk that they were given."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from math import log, nan
from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, Field

from workbench import numerals
from workbench.data.follow_up import COMPETING, EVENT, FollowUp
from workbench.errors import WorkbenchError
from workbench.measures.estimate import wilson
from workbench.measures.patients import FEWEST_SHOWN, Patients, patients
from workbench.measures.weighing import ForCensoring
from workbench.outcomes.event_by_horizon import EventByHorizon
from workbench.study.report import ViewTable
from workbench.study.result import Result, Run
from workbench.study.winner import leader
from workbench.views.kit.blocks import Block, Figure, Table
from workbench.views.kit.levels import Levels, round_quantiles
from workbench.views.kit.names import class_called, learner_in_sentence, row_noun
from workbench.views.kit.printed import Printed
from workbench.views.kit.tables import learner_rows
from workbench.views.kit.wording import INTERVALS, scored_rows, sentences
from workbench.views.result_view import Chart, ResultView, SmallCounts, Subject, best_learner, learner_names
from workbench.views.view import Offer, Share

MOST_GROUPS = 6
MOST_HORIZONS, SHARE_LEFT = 3, 0.05  # how far the curves run unasked, and who is still followed there
USUAL_TICKS, MOST_TICKS, POINTS_A_TICK = 7, 10, 10
TICKS = (1 / 6, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 1, 2, 5, 10, 20, 50, 100)  # in horizons
CALENDAR = {"hours": (12,), "days": (7, 30, 365), "weeks": (26,), "months": (12,)}  # multiples of these count as round
COLUMNS = ["group", "rows", "predicted", "time", "risk", "low", "high", "at_risk", "is_tick"]
HIDING = (
    "So that no patient's time shows, a curve runs straight between its start, the horizon, its end, and points that "
    f"are at least {FEWEST_SHOWN} events apart"
)
HIDING_LATER = "In the report, the curves have fewer points and small counts are hidden"
NO_COUNT = f"A dash hides a number at risk that is under {FEWEST_SHOWN}, or within {FEWEST_SHOWN - 1} of the one before"


class Survival(ResultView):
    name = "survival"
    title = "Survival by risk group"
    help = "What became of held-out patients, in groups by their predicted risk. The curves should lie well apart."
    tab, section = "Survival", "figures"
    outcomes = (EventByHorizon,)
    is_routine = wide = True

    learner: Annotated[str | None, Offer(learner_names, best_learner)] = None
    groups: int = Field(3, ge=1, le=MOST_GROUPS, description="How many, of about equal size.")
    cuts: tuple[Annotated[float, BeforeValidator(Share.read)], ...] | None = Field(
        None, title="Cut at", description="The risks at which groups part, as 0.1 or 10%, in place of equal groups."
    )
    up_to: float | None = Field(
        None,
        gt=0,
        title="Last time",
        description="In the horizon's unit. By default as far as follow-up goes, up to three horizons.",
    )
    small_counts: SmallCounts = False

    def reported(self, result: Result) -> Self:
        run = self._run(result)
        return self.changed(learner=None if run.name == leader(result) else run.alias or run.name)

    def compute(self, on: Subject) -> ViewTable:
        """A row a group and time, with the fields of `COLUMNS`. What is hidden, or past the follow-up, is NaN.

        `predicted` is the group's mean risk by the horizon, and `risk` the observed one by that time. `at_risk` is
        given at the ticks of the time axis.
        """
        result, run, rows = on.result, self._run(on.result), scored_rows(on.result)
        assert result.held_out.follow_up is not None
        follow_up, everyone = result.held_out.follow_up.take(rows), patients(result.held_out)
        people = Patients(everyone.of_row[rows], everyone.count, 1, everyone.repeat[rows])
        if people.among(np.ones(len(follow_up), dtype=bool)) < FEWEST_SHOWN:
            raise WorkbenchError(f"Survival curves need at least {FEWEST_SHOWN} held-out patients.")
        groups, pooled = self._groups(run, run.values[rows, EVENT], people)
        times, is_tick = _times(follow_up, _outcome(result).unit, self.up_to)
        people, found = people.seen(on.own_screen or self.small_counts), []
        for code, name in enumerate(groups.names):
            inside = np.flatnonzero(groups.codes == code)
            inside = inside[np.argsort(follow_up.time[inside])]
            own = follow_up.take(inside), replace(people, of_row=people.of_row[inside], repeat=people.repeat[inside])
            at_risk = np.full(len(times), nan)
            at_risk[is_tick] = list(_at_risk(*own, times[is_tick]))
            facts = run.name, name, len(inside), run.risks[inside, EVENT].mean()
            points = zip(times, _risks(*own, times), at_risk, is_tick, strict=True)
            found += [(*facts, time, *risk, left, tick) for time, risk, left, tick in points if tick or risk[0] >= 0]
        table = learner_rows(result, found, COLUMNS)
        note = sentences(
            "The groups are by the predictions of the first repeat" if result.held_out.repeats > 1 else "",
            f"A cut that would leave a group of under {FEWEST_SHOWN} patients was passed over" if pooled else "",
            HIDING if people.fewest > 1 else "Small counts are shown" if self.small_counts else HIDING_LATER,
            NO_COUNT if table["at_risk"][table["is_tick"]].isna().any() else "",
        )
        return ViewTable(table, note)

    def _run(self, result: Result) -> Run:
        return result.run(self.learner or leader(result))

    def _groups(self, run: Run, risk: np.ndarray, people: Patients) -> tuple[Levels, bool]:
        """The groups, and whether a cut that was asked for had to go."""
        if self.cuts is None:
            shares = np.arange(1, 1 if run.ignores_predictors else self.groups) / self.groups
            asked = round_quantiles(risk, shares).tolist() if len(shares) else []
        elif run.ranks_only:
            raise WorkbenchError(f"{run.called} only ranks patients, so it has no risks to cut at. Give groups.")
        elif len(asked := sorted(set(self.cuts))) >= MOST_GROUPS or not all(0 < cut < 1 for cut in asked):
            raise WorkbenchError(f"Give up to {MOST_GROUPS - 1} risks between 0 and 1 to cut at, as 0.1 or 10%.")
        cuts: list[float] = []
        for cut in asked:
            under = (risk < cut) & (risk >= max(cuts, default=0))
            if min(people.among(under), people.among(risk >= cut)) >= FEWEST_SHOWN:
                cuts.append(cut)
        texts = [f"{numerals.plain(100 * cut, 6)}%" for cut in cuts]
        if not cuts:
            names = ["All"]
        elif run.ranks_only:
            names = ["Lowest", *(f"Group {number}" for number in range(2, len(cuts) + 1)), "Highest"]
        else:
            between = (f"{low} to under {high}" for low, high in pairwise(texts))
            names = [f"Under {texts[0]}", *between, f"{texts[-1]} and over"]
        return Levels(np.digitize(risk, cuts), tuple(names)), self.cuts is not None and cuts != asked

    def printed(self, result: Result, table: pd.DataFrame) -> Printed:
        outcome = _outcome(result)
        by_then = table[table["time"] == outcome.horizon].set_index("group")
        rows = []
        for name, size, predicted in table[["group", "rows", "predicted"]].drop_duplicates("group").to_numpy():
            observed = by_then[["risk", "low", "high"]].reindex([name]).iloc[0]
            rows.append([name, f"{size:,}", numerals.figure(predicted), numerals.with_interval(*observed)])
        header = ["Risk group", f"{row_noun(result).capitalize()}s", "Mean predicted risk"]
        cells = pd.DataFrame(rows, columns=[*header, f"Observed risk{outcome.by_when}"])
        short = "No risk is observed where none of a group was followed to the horizon."
        return Printed(cells, (INTERVALS,)).noting(short if (cells.iloc[:, -1] == numerals.DASH).any() else "")

    def for_chart(self, result: Result, table: pd.DataFrame) -> pd.DataFrame:
        outcome = _outcome(result)
        return table.assign(horizon=outcome.horizon, unit=outcome.unit, competes=_competes(result))

    def chart(self, table: pd.DataFrame) -> Chart:
        from workbench.charts.survival import survival_chart

        return survival_chart(table)

    def caption(self, result: Result) -> str:
        event = class_called(result, str(result.study.positive)).removesuffix(result.outcome.by_when)
        what = f"Cumulative incidence of {event}" if _competes(result) else f"Event-free survival for {event}"
        return f"{what}, by the risk{result.outcome.by_when} from {learner_in_sentence(self._run(result))}."

    def legend(self, result: Result) -> str:
        method = "Aalen–Johansen" if _competes(result) else "Kaplan–Meier"
        unit = _outcome(result).unit
        times = f"Times are in {unit}" if unit else ""
        return sentences(f"{method} estimates, with pointwise 95% intervals. The upright line marks the horizon", times)

    def blocks(self, result: Result, found: ViewTable) -> Iterator[Block]:
        table, printed = found.frame, self.printed(result, found.frame)
        note = sentences(self.legend(result), found.note)
        yield Figure(self.name, self.caption(result), self.drawing(result, table), table, note)
        caption = f"Predicted and observed risk in the risk groups of {learner_in_sentence(self._run(result))}."
        numbers = table[table["time"] == _outcome(result).horizon].drop(columns=["at_risk", "is_tick"])
        yield Table.of_printed("risk-groups", caption, printed, numbers)


def _outcome(result: Result) -> EventByHorizon:
    assert isinstance(result.outcome, EventByHorizon)
    return result.outcome


def _competes(result: Result) -> bool:
    return result.held_out.follow_up is not None and COMPETING in result.held_out.follow_up.event


def _times(follow_up: FollowUp, unit: str, up_to: float | None) -> tuple[np.ndarray, np.ndarray]:
    """A grid that holds the horizon and no patient's own time, and which of its times are round ticks."""
    horizon, left = follow_up.horizon, max(2 * FEWEST_SHOWN, int(SHARE_LEFT * len(follow_up)))
    reached = np.sort(follow_up.time)[-left:][0]
    end = np.clip(up_to or min(reached, MOST_HORIZONS * horizon), horizon, TICKS[-1] * MOST_TICKS * horizon)

    def awkwardness(step: float) -> tuple[bool, float]:
        digits = len(f"{step:.6e}".partition("e")[0].replace(".", "").rstrip("0"))
        is_usual = any(round(step, 9) % each == 0 for each in CALENDAR.get(unit, ()))
        unusual = (is_usual or digits) + 1.2 * abs(log(end / step / USUAL_TICKS))
        return end / step > MOST_TICKS * (1 if up_to else 1.3), unusual

    step = min((horizon * each for each in TICKS if each * horizon <= end), key=awkwardness)
    end = min(end, MOST_TICKS * step)
    places = np.arange(int(end / step * POINTS_A_TICK + 1e-9) + 1)
    grid = np.array([float(f"{time:.12g}") for time in places * step / POINTS_A_TICK])
    times = np.union1d(grid[~np.isclose(grid, horizon, rtol=1e-9, atol=0)], [horizon])
    return times, np.isclose(times / step, np.rint(times / step), rtol=1e-9, atol=0)


def _risks(follow_up: FollowUp, people: Patients, times: np.ndarray) -> Iterator[tuple[float, ...]]:
    """The risk by each time with its interval, or NaN where the curve has no point."""
    time, event, hides = follow_up.time, follow_up.event == EVENT, people.fewest > 1
    last = max((each for each in times if people.among(time >= each) >= people.fewest), default=0)
    end, shown = max(last, follow_up.horizon), -1.0
    yield 0, 0, 0  # an event at time 0 counts with the first stretch
    for now in times[1:]:
        fixed = follow_up.horizon if now <= follow_up.horizon else end
        since, until = (event & (time > start) & (time <= stop) for start, stop in ((shown, now), (now, fixed)))
        enough = not hides or min(people.among(since), people.among(until)) >= people.fewest
        if not (now == fixed or (now <= last and enough)):
            yield nan, nan, nan
            continue
        then = replace(follow_up, horizon=now)
        weighing, shown = ForCensoring(then), now
        share = replace(people, weighing=weighing).share
        yield (nan, nan, nan) if weighing.lacking else wilson(*share(then.case, np.ones_like(event))).cells()[:3]


def _at_risk(follow_up: FollowUp, people: Patients, ticks: np.ndarray) -> Iterator[float]:
    shown = 0.0
    for tick in ticks:
        staying = follow_up.time >= tick
        if any(0 < people.among(rows) < people.fewest for rows in (staying, ~staying & (follow_up.time >= shown))):
            yield nan
        else:
            shown = tick
            yield float(staying.sum())
