"""Under censoring, each view shows what it would have shown had everyone been followed."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from statsmodels.duration.survfunc import CumIncidenceRight, SurvfuncRight
from streamlit.testing.v1 import AppTest

import workbench as wb
from tests.results import HORIZON, cohort, followed, printed, result_of, viewed
from workbench.api.comparison import Comparison
from workbench.data.follow_up import FollowUp
from workbench.study.winner import winner
from workbench.ui.workspace import Workspace
from workbench.views.catalogue import parse_view, routine_views
from workbench.views.survival import Survival


def result_for(rows, seed=0, **ways):
    follow_up, good, poor = cohort(rows, seed, **ways)
    return followed(follow_up, {"svm": good, "mlp": poor})


@pytest.fixture(scope="module", params=[0, 0.03])
def three_ways(request):
    """The same patients: censored, all followed to the horizon, and with the censored taken for controls."""
    censored, whole = (result_for(30_000, competing=request.param, leaving=rate) for rate in (1 / 12, 0))
    values = {run.name: run.values for run in censored.runs}
    return censored, *(result_of(each.held_out.y, values) for each in (whole, censored))


@pytest.mark.parametrize(
    ("name", "options", "column", "within"),
    [
        ("confusion", {"learner": "svm"}, "ill", 90),
        ("precision-recall", {}, "ppv", 0.012),
        ("calibration", {}, "observed", 0.012),
        ("decision", {"up_to": 0.6}, "net_benefit", 0.005),
        ("decision", {"up_to": 0.6}, "treat_all", 0.006),
        ("threshold", {"threshold": 0.3}, "value", 0.015),
        ("prevalence", {"prevalence": 0.3}, "value", 0.005),
        ("roc", {}, "sensitivity", 0.005),
        ("risks", {}, "density", 0.02),
    ],
)
def test_a_view_is_near_that_of_the_uncensored_cohort(three_ways, name, options, column, within):
    ours, truth, naive = (viewed(each, name, **options)[column].to_numpy() for each in three_ways)
    assert np.abs(ours - truth).mean() < within < np.abs(naive - truth).mean()


def test_a_confusion_matrix_adds_up_to_the_patients_and_says_what_its_counts_are():
    result = result_for(300)
    shown = Comparison(result).show(parse_view("confusion learner=svm"))
    assert shown.table.to_numpy().sum() == pytest.approx(300) and "estimates of the counts" in shown.reading
    assert not Comparison(result_for(300, leaving=0)).show(parse_view("confusion")).notes
    counts = printed(result, parse_view("threshold")).cells.loc[0, ["TN", "FP", "FN", "TP"]].astype(float)
    np.testing.assert_allclose(counts, shown.table.to_numpy().ravel(), atol=0.05)


def test_no_cell_lists_a_censored_patient():
    result, labels = result_for(300), ("well", "ill")
    cells = [Comparison(result).in_cell("svm", actual, called) for actual in labels for called in labels]
    assert sorted(row for each in cells for row in each.table["row"]) == [
        *np.flatnonzero(result.held_out.follow_up.known) + 1
    ]
    assert "censored" in cells[0].reading


@pytest.mark.parametrize("name", ["roc", "calibration", "decision", "scores", "threshold", "calibration-scores"])
def test_weighted_figures_say_so_and_name_the_horizon(name):
    result, view = result_for(300), parse_view(name)
    notes = Comparison(result).show(view).reading
    assert "weighted for censoring" in notes and "by 10.5 months" in notes + view.caption(result)
    assert "months by" not in notes + view.caption(result)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
@pytest.mark.parametrize("competing", [0, 0.04])
def test_survival_curves_and_numbers_at_risk_are_those_of_statsmodels(competing):
    result = result_for(900, competing=competing)
    follow_up, risk = result.held_out.follow_up, result.runs[0].values[:, 1]
    table = viewed(result, "survival", learner="svm", cuts=["20%", 0.4], small_counts=True)
    assert list(table["group"].unique()) == ["Under 20%", "20% to under 40%", "40% and over"]
    for code, (_, own) in enumerate(table.groupby("group", sort=False)):
        rows = np.digitize(risk, [0.2, 0.4]) == code
        time, event, points = follow_up.time[rows], follow_up.event[rows], own.dropna(subset="risk")
        fit = CumIncidenceRight(time, event) if competing else SurvfuncRight(time, event)
        times, risks = (fit.times, fit.cinc[0]) if competing else (fit.surv_times, 1 - fit.surv_prob)
        np.testing.assert_allclose(points["risk"], np.append(0, risks)[times.searchsorted(points["time"])], atol=1e-9)
        ticks = own[own["is_tick"]]
        assert ticks["at_risk"].tolist() == [(time >= each).sum() for each in ticks["time"]]
        assert own["predicted"].iloc[0] == pytest.approx(risk[rows].mean())
        errors = fit.cinc_se[0] if competing else fit.surv_prob_se
        at = points[points["time"] == HORIZON].iloc[0]
        assert (at.high - at.low) / 3.92 == pytest.approx(errors[times.searchsorted(HORIZON) - 1], rel=0.05)
    assert ("Cumulative incidence" in Survival().caption(result)) == bool(competing)


@pytest.mark.parametrize("seed", range(4))
def test_exported_survival_curves_show_no_single_patient(seed):
    result = result_for(150, seed)
    follow_up, risk = result.held_out.follow_up, result.runs[0].values[:, 1]
    view = parse_view("survival learner=svm cuts=0.3")
    table = Comparison(result).show(view).table
    assert not np.isin(table["time"], follow_up.time).any()
    for code, (_, own) in enumerate(table.groupby("group", sort=False)):
        events = follow_up.time[((risk >= 0.3) == code) & (follow_up.event == 1)]
        times = own.dropna(subset="risk")["time"].tolist()
        for start, stop in pairwise(times):
            if (start, stop) not in ((0, HORIZON), (HORIZON, times[-1])):
                assert ((events > start) & (events <= stop)).sum() >= 5
        counts = own["at_risk"].dropna().to_numpy()
        assert not np.isin([*counts, *-np.diff(counts)], [1, 2, 3, 4]).any()
    assert len(Comparison(result).show(view, own_screen=True).table) > 2 * len(table)


def test_survival_curves_are_in_every_report_of_follow_up_and_no_other():
    result = result_for(300, tied=True)
    assert Survival() in routine_views(result)
    plain = result_of(result.held_out.y, {"svm": result.runs[0].values})
    assert Survival() not in routine_views(plain)
    with pytest.raises(wb.WorkbenchError, match="needs an outcome with follow-up"):
        viewed(plain, "survival")
    sizes = viewed(result, "survival").drop_duplicates("group")["rows"]
    assert sizes.sum() == 300 and sizes.between(85, 115).all()


def test_a_risk_group_that_nobody_was_followed_through_has_no_observed_risk():
    follow_up, risk, _ = cohort(300)
    ends = np.where(risk >= 0.5, 6, np.inf)
    short = FollowUp(np.minimum(follow_up.time, ends), follow_up.event * (follow_up.time < ends), HORIZON)
    shown = Comparison(followed(short, {"svm": risk})).show(parse_view("survival cuts=0.001,0.5"))
    assert [each == "–" for each in shown.printed.cells.iloc[:, -1]] == [False, True]
    assert "passed over" in shown.reading and "followed to the horizon" in shown.reading
    assert shown.to_bytes("svg")


@pytest.mark.parametrize(("line", "cause"), [("cuts=20", "between 0 and 1"), ("groups=9", "6"), ("up_to=-1", "0")])
def test_bad_options_of_survival_curves_are_explained(line, cause):
    with pytest.raises(wb.WorkbenchError, match=cause):
        Comparison(result_for(100)).show(parse_view(f"survival {line}"))


def two_sites(first, second, risk):
    """The first has the half of the patients with the higher risks."""
    sicker = risk > np.median(risk)
    order = np.argsort(~sicker, kind="stable")
    follow_up = FollowUp(
        np.where(sicker, first.time, second.time), np.where(sicker, first.event, second.event), HORIZON
    )
    result = followed(follow_up.take(order), {"svm": risk[order]}, sizes=[len(risk) // 2] * 2)
    named = tuple(replace(fold, name=f"site {fold.number}") for fold in result.held_out.folds)
    return replace(result, held_out=replace(result.held_out, folds=named))


def test_a_site_whose_follow_up_ends_early_has_no_auc_from_its_competing_events_alone():
    whole, risk, _ = cohort(600, competing=0.05)
    short = FollowUp(np.minimum(whole.time, 6), whole.event * (whole.time < 6), HORIZON)
    first, second, both = viewed(two_sites(short, whole, risk), "sites").query("measure == 'auc'").itertuples()
    assert "followed to the horizon" in first.reason and "1 of 2 folds" in both.reason
    assert both.value == pytest.approx(second.value, abs=0.03)


def test_each_site_has_its_own_curve_of_censoring():
    """The site with the sicker patients follows them for less long, so one curve for both would understate the risk."""
    (short, risk, _), (long, *_) = (cohort(8000, leaving=rate) for rate in (1 / 8, 1 / 80))
    result = two_sites(short, long, risk)
    np.testing.assert_allclose(viewed(result, "sites").query("measure == 'oe_ratio'")["value"], 1, atol=0.06)
    assert pd.notna(viewed(result, "folds")[["auc", "c_index", "accuracy"]]).all(axis=None)


@pytest.fixture(scope="module")
def clinic():
    """Only the marker bears on the event, and the second ward's patients leave far sooner."""
    rng = np.random.default_rng(5)
    marker, noise, ward = *rng.normal(size=(2, 1500)).round(2), rng.choice(["east", "west"], 1500)
    rates = np.broadcast_arrays(np.where(ward == "west", 1 / 10, 1 / 60), np.exp(marker) / 30, 1 / 50)
    ends = rng.exponential(size=(3, 1500)) / rates
    status = np.take(["alive", "relapse", "died"], ends.argmin(axis=0))
    return pd.DataFrame({"marker": marker, "noise": noise, "ward": ward, "months": ends.min(axis=0), "status": status})


def compared(table, **choices):
    outcome = {"target": "status", "positive": "relapse", "competing": "died", "follow_up": "months", "horizon": 12}
    return wb.compare(table, **outcome | {"learners": "cox"} | choices)


@pytest.mark.filterwarnings("ignore::RuntimeWarning:statsmodels")
def test_the_views_that_need_the_table_allow_for_censoring(clinic):
    comparison = compared(clinic, folds=3, repeats=1)
    ratios = comparison.view("subgroups", column="ward").query("measure == 'oe_ratio'")
    assert (ratios["low"] < 1).all() and (ratios["high"] > 1).all()
    assert comparison.view("importance")["predictor"][0] == "marker"
    early, ended = clinic["months"] < 12, clinic["status"]
    sizes = comparison.view("characteristics").groupby("group")["group_rows"].first()
    assert sizes.drop("(all)").to_dict() == {
        "relapse": (early & (ended == "relapse")).sum(),
        "competing event": (early & (ended == "died")).sum(),
        "censored early": (early & (ended == "alive")).sum(),
        "no event": (~early).sum(),
    }
    fit = CumIncidenceRight(clinic["months"], ended.map({"alive": 0, "relapse": 1, "died": 2}))
    variance = len(clinic) * fit.cinc_se[0][fit.times.searchsorted(12) - 1] ** 2
    assert comparison.view("sample-size")["needed"][2] == pytest.approx((1.96 / 0.05) ** 2 * variance, rel=0.01)


def test_a_rule_for_the_threshold_reaches_its_weighted_aim(clinic):
    scores = compared(clinic, folds=3, repeats=1, threshold="specificity=0.8").scores().set_index("measure")
    assert scores["value"]["specificity"] == pytest.approx(0.8, abs=0.02)


def test_table_one_pools_a_few_censored_patients_apart_from_the_events(clinic):
    leavers = clinic.index[(clinic["months"] < 12) & (clinic["status"] == "alive")]
    table = compared(clinic.drop(leavers[2:]), folds=2, repeats=1).view("characteristics")
    assert set(table["group"]) == {"(all)", "relapse", "no event", "competing event or censored early"}


def test_the_winners_luck_is_taken_off_a_weighted_auc():
    shortfalls = []
    for seed in range(30):
        follow_up, *_ = cohort(300, seed)
        guesses = dict(zip("abcdefgh", np.random.default_rng(seed + 100).random((8, 300)), strict=True))
        best = winner(followed(follow_up, guesses))
        shortfalls.append((best.apparent - 0.5, best.corrected - 0.5))
    apparent, corrected = np.mean(shortfalls, axis=0)
    assert apparent > 0.04 and abs(corrected) < 0.015


@pytest.mark.parametrize(
    ("horizon", "longest", "step"), [(1825, 4100, 365), (180, 250, 30), (60, 500, 30), (5, 5, 1), (0.5, 1.2, 0.1)]
)
def test_the_time_axis_has_round_ticks(horizon, longest, step):
    follow_up = FollowUp(np.linspace(0, 1.2, 200).clip(max=1) * longest, np.arange(200) % 2, horizon)
    result = followed(follow_up, {"svm": np.linspace(0.1, 0.9, 200)})
    table = viewed(replace(result, study=result.study.changed(follow_up="days")), "survival", groups=1)
    np.testing.assert_allclose(np.diff(table["time"][table["is_tick"]]), step)


def result_page():
    from workbench.ui.pages.result import show

    show()


def test_the_app_cuts_risk_groups_at_typed_percentages(clinic):
    comparison = compared(clinic[:300], folds=2, repeats=1)
    page = AppTest.from_function(result_page, default_timeout=60)
    page.session_state["workspace"] = Workspace(comparison=comparison, choices={"view": "Survival"})
    next(each for each in page.run().text_input if each.label == "Cut at").input("15%, 0.3").run()
    next(each for each in page.button if each.label == "Add to the report").click().run()
    assert not page.exception and parse_view("survival cuts=0.15,0.3") in comparison.report_views()
