import html
import json
import shlex

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit
from sklearn.metrics import mean_squared_error, roc_auc_score

import workbench as wb
from tests.store.write_samples import SAMPLES, patients
from workbench.errors import Question, WorkbenchError

QUICK = {"folds": 3, "repeats": 1}
OTHERS = ["grade", "level", "outcome"]


def cohort(rows, seed, shift=0.0, steepness=1.0, oldest=85):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(30, oldest, rows),
            "glucose": rng.normal(110, 18, rows).round(),
            "smoker": rng.choice(["no", "yes"], rows),
        }
    )
    score = shift + steepness * (
        0.06 * (table["age"] - 62) + 0.02 * (table["glucose"] - 110) + (table["smoker"] == "yes")
    )
    return table.assign(
        outcome=np.where(rng.random(rows) < expit(score - 0.5), "ill", "well"),
        grade=pd.cut(score + rng.logistic(size=rows), [-99, -0.5, 1, 99], labels=["low", "mid", "top"]).astype(str),
        level=(50 + 5 * score + rng.normal(0, 4, rows)).round(1),
    )


def trained(table, learner="logistic", target="outcome", **choices):
    others = [name for name in OTHERS if name != target and name in table]
    return wb.train(table.drop(columns=others), learner, target=target, **QUICK | choices)


def scores(validation):
    return {key: each["value"] for key, each in validation.summary()["learners"][0]["scores"].items()}


def page(content):
    return html.unescape(content.decode())


def codes(validation):
    return {each.code for each in validation.findings}


@pytest.fixture(scope="module")
def first():
    return cohort(600, 0)


@pytest.fixture(scope="module")
def later():
    return cohort(700, 1, shift=-0.7, steepness=0.7, oldest=78)


@pytest.fixture(scope="module")
def model(first):
    return wb.open_model(trained(first).to_bytes())


@pytest.fixture(scope="module")
def validation(model, later):
    return wb.validate(model, later)


def test_a_validation_scores_the_saved_models_own_risks(model, later, validation):
    risk, y = model.predict(later)["p_ill"], later["outcome"] == "ill"
    slope = sm.Logit(y, sm.add_constant(logit(risk))).fit(disp=0).params.iloc[1]
    expected = {"auc": roc_auc_score(y, risk), "oe_ratio": y.sum() / risk.sum(), "slope": slope}
    assert {key: scores(validation)[key] for key in expected} == pytest.approx(expected)
    assert validation.predictions()["predicted"].tolist() == model.predict(later)["predicted"].tolist()
    assert "too high on average" in validation.answer()


def test_many_classes_and_a_number_are_validated(first, later):
    grades, levels = trained(first, target="grade"), trained(first, "linear", "level")
    risks = grades.predict(later)[["p_low", "p_mid", "p_top"]]
    assert scores(wb.validate(grades, later))["auc"] == pytest.approx(
        roc_auc_score(later["grade"], risks, multi_class="ovr")
    )
    predicted, found = levels.predict(later)["predicted"], wb.validate(levels, later)
    assert scores(found)["rmse"] == pytest.approx(mean_squared_error(later["level"], predicted) ** 0.5)
    assert scores(found)["line_slope"] == pytest.approx(np.polyfit(predicted, later["level"], 1)[0])
    assert "Observed less predicted" in page(found.report_bytes(".html")) and "were too high" in found.answer()


def test_the_cohorts_stand_side_by_side_with_standardised_differences(first, later, validation):
    table = validation.view("cohorts").set_index(["characteristic", "level"])["smd"]
    spread = np.sqrt((first["age"].var() + later["age"].var()) / 2)
    assert table["age", ""] == pytest.approx(abs(later["age"].mean() - first["age"].mean()) / spread, abs=2e-3)
    now, then = ((each["outcome"] == "ill").mean() for each in (later, first))
    assert table["outcome", "ill"] == pytest.approx(
        abs(now - then) / np.sqrt((now * (1 - now) + then * (1 - then)) / 2)
    )


def test_a_small_count_of_the_new_cohort_is_hidden(model, later):
    gaps = later.assign(glucose=later["glucose"].mask(later.index < 3))
    row = wb.validate(model, gaps).view("cohorts").query("level == '(missing)'").iloc[0]
    assert row["development_count"] == 0 and np.isnan(row[["count", "share"]].astype(float)).all()


def test_the_outcome_is_read_as_in_development(first, later):
    cut = trained(first, target="level", cut=55)
    assert wb.validate(cut, later).predictions()["actual"].eq("55 or more").sum() == (later["level"] >= 55).sum()
    merged = trained(first, target="grade", merge={"mid": "high", "top": "high"}, positive="high")
    shouted = later.assign(grade=later["grade"].str.upper()).rename(columns=str.capitalize)
    assert wb.validate(merged, shouted).predictions()["actual"].eq("high").sum() == (later["grade"] != "low").sum()
    one = trained(first, target="grade", positive="top")
    assert wb.validate(one, later).predictions()["actual"].eq("top").sum() == (later["grade"] == "top").sum()


def test_another_name_and_other_labels_can_be_given(model, later, validation):
    coded = later.assign(event=later["outcome"].map({"ill": "A", "well": "B"})).drop(columns="outcome")
    with pytest.raises(WorkbenchError, match="needs the outcome"):
        wb.validate(model, coded)
    with pytest.raises(WorkbenchError, match="--merge"):
        wb.validate(model, coded, target="event")
    assert scores(wb.validate(model, coded, target="event", merge={"A": "ill", "B": "well"})) == scores(validation)


def test_the_codes_of_the_outcome_and_of_a_filter_mean_what_the_codebook_of_development_said(first, later):
    book = pd.DataFrame({"name": ["outcome", "smoker"], "values": ["0=yes|1=no", "1=never|2=ever"]})

    def coded(table):
        return table.assign(outcome=1 * (table["outcome"] == "well"), smoker=1 + (table["smoker"] == "yes"))

    labelled = wb.load(coded(first).drop(columns=["grade", "level"]), codebook="book", files={"book": book})
    model = wb.train(labelled, "logistic", target="outcome", filters="smoker = ever", **QUICK)
    found = wb.validate(wb.open_model(model.to_bytes()), coded(later)).predictions()
    assert found["actual"].eq("yes").tolist() == later.query("smoker == 'yes'")["outcome"].eq("ill").tolist()


def test_the_flow_has_the_models_filters_and_the_rows_that_cannot_be_scored(first, later):
    table = later.assign(age=later["age"].astype(float))
    adults = table.index[table["age"] >= 40]
    table.loc[adults[:9], "outcome"] = None
    result = wb.validate(trained(first, filters="age >= 40"), table).result
    assert [each.rows for each in result.exclusions] == [len(table) - len(adults), 9]
    assert result.held_out.row.tolist() == (adults[9:] + 1).tolist()
    table.loc[adults[9:15], ["age", "glucose", "smoker"]] = None
    assert wb.validate(trained(first), table).result.exclusions[-1].rows == 6


def test_a_patients_rows_count_once_in_the_intervals(model, later):
    once = later.assign(patient_id=[f"P{n:04}" for n in range(len(later))])
    thrice = pd.concat([once.assign(glucose=once["glucose"] + step) for step in (0, 1, 2)], ignore_index=True)
    alone, repeated = (wb.validate(model, each) for each in (once, thrice))
    widths = [each.scores().set_index("measure").eval("high - low")["auc"] for each in (alone, repeated)]
    assert widths[1] == pytest.approx(widths[0], rel=0.05)
    assert b"P0007" not in wb.validate(model, once, filters="patient_id != P0007").study_bytes()


def test_the_development_patients_are_refused_even_in_another_file(first, tmp_path):
    first.drop(columns=["grade", "level"]).to_csv(path := tmp_path / "first.csv", index=False)
    model = wb.train(path, "logistic", **QUICK)
    with pytest.raises(WorkbenchError, match="developed on 600 of these 600 rows"):
        wb.validate(model, path)
    with pytest.raises(WorkbenchError, match="the very figures"):
        wb.validate(model, first.sample(frac=1, random_state=0))


def overlap(validation):
    return [each.seen for each in validation.result.inflating]


def test_development_rows_that_kept_their_order_are_found_by_the_model_alone(first, model, later, validation):
    pooled = wb.validate(model, pd.concat([later[:333], first[20:430], later[333:]], ignore_index=True))
    assert overlap(pooled) == ["The model was fitted to at least 350 of the 1,110 rows of this cohort."]
    assert pooled.answer().startswith("These scores may be inflated")
    assert not overlap(validation) and "could not make sure" in page(validation.report_bytes(".html"))
    updated = wb.open_model(wb.recalibrate(model, validation).to_bytes())
    assert "at least 300 of" in overlap(wb.validate(updated, later[:300]))[0]


def test_no_checksum_stands_for_a_few_patients(first):
    assert not trained(first[:49]).trained.checksums
    visits = first.assign(patient=[f"P{at // 20}" for at in range(600)])
    assert not trained(visits, group="patient").trained.checksums


def test_the_development_table_finds_its_patients_in_any_order(first, later, tmp_path, cli):
    own, other = (
        each.drop(columns=["grade", "level"]).assign(mrn=[f"{site}{at:05}" for at in each.index], crp=each["level"])
        for site, each in (("A", first), ("B", later))
    )
    own.to_csv(path := tmp_path / "first.csv", index=False)
    model = wb.train(path, "logistic", target="outcome", **QUICK)
    mixed = pd.concat([own[:120], other], ignore_index=True).sample(frac=1, random_state=0)
    assert not overlap(wb.validate(model, mixed))
    found = wb.validate(model, mixed, developed_on=path)
    assert len(overlap(found)) == 1 and "holds 120 of the 820" in page(found.report_bytes(".html"))
    assert "A00007" not in page(found.report_bytes(".html"))
    returning = wb.validate(model, other.assign(mrn=[*own["mrn"][:30], *other["mrn"][30:]]), developed_on=path)
    assert "test-patients" in codes(returning)
    assert "are not those of first.csv" in page(wb.validate(model, other, developed_on=path).report_bytes(".html"))
    with pytest.raises(WorkbenchError, match="differs from it"):
        wb.validate(model, other, developed_on=mixed)
    model.save(tmp_path / "m.wbmodel")
    mixed.to_csv(tmp_path / "mixed.csv", index=False)
    said = cli("validate", tmp_path / "m.wbmodel", tmp_path / "mixed.csv", "--developed-on", path)
    assert "may be inflated" in said[1]


def test_kilograms_for_pounds_are_asked_about(first, later):
    pounds = [each.assign(weight=np.random.default_rng(0).lognormal(4.85, 0.2, len(each))) for each in (first, later)]
    model = trained(pounds[0])
    with pytest.raises(Question, match="weight"):
        wb.validate(model, pounds[1].assign(weight=pounds[1]["weight"] * 0.4536))
    assert "test-values" not in codes(wb.validate(model, pounds[1]))


def test_predictors_are_taken_from_renamed_and_converted_columns(model, later, validation, tmp_path, cli):
    other = later.assign(glucose=later["glucose"] / 18, smoker=(later["smoker"] == "yes") * 20)
    other.rename(columns={"age": "years"}).to_csv(path := tmp_path / "other.csv", index=False)
    reading = wb.Reading(derive=["mg = glucose * 18", "smokes = if(smoker > 0, 'yes', 'no')"])
    use = {"age": "years", "glucose": "mg", "smoker": "smokes"}
    model.save(tmp_path / "m.wbmodel")
    found = wb.validate(tmp_path / "m.wbmodel", path, use=use, reading=reading)
    assert scores(found)["brier"] == pytest.approx(scores(validation)["brier"])
    assert "glucose was taken from mg" in page(found.report_bytes(".html"))
    status, out, _ = cli(*shlex.split(found.command_line())[1:], "--json")
    assert not status and json.loads(out)["learners"][0]["scores"] == found.summary()["learners"][0]["scores"]
    found.save(tmp_path / "v.wbstudy")
    assert len(wb.open_study(tmp_path / "v.wbstudy", path).view("subgroups column=smoker"))
    with pytest.raises(WorkbenchError, match="tells the outcome"):
        wb.validate(model, later, use={"smoker": "outcome"})


def test_a_lacking_predictor_is_pointed_to_its_longer_name(model, later):
    with pytest.raises(WorkbenchError, match=r"If 'Age in years' is age"):
        wb.validate(model, later.rename(columns={"age": "Age in years"}))


def test_showing_or_recalibrating_a_model_that_holds_patients_says_so(first, later, tmp_path, cli):
    trained(first, "knn k=9").save(path := tmp_path / "knn.wbmodel")
    later.to_csv(table := tmp_path / "later.csv", index=False)
    shown = cli("show", path)[1]
    assert "holds the predictor values" in shown and shown.startswith("Nearest neighbours")
    assert "holds the predictor values" in cli("show", path, "--json")[2]
    assert "holds the predictor values" in cli("validate", path, table, "--recalibrate", tmp_path / "new.wbmodel")[2]


def test_the_rest_of_the_development_file_can_validate_once_its_filter_is_lifted(first):
    table = first.drop(columns=["grade", "level"]).assign(site=np.resize(["north", "south"], len(first)))
    model = wb.train(table, "logistic", target="outcome", filters="site = north", **QUICK)
    with pytest.raises(WorkbenchError, match="--lift site"):
        wb.validate(model, table, filters="site = south")
    with pytest.raises(WorkbenchError, match="300 of these 600"):
        wb.validate(model, table, lift="site")
    assert wb.validate(model, table, lift="site", filters="site = south").result.included_rows == 300


def test_another_sheet_of_the_development_workbook_is_another_table(first, later, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "both.xlsx") as book:
        for name, table in {"first": first, "later": later}.items():
            table[:150].drop(columns=["grade", "level"]).to_excel(book, sheet_name=name, index=False)
    model = wb.train(wb.load(path, sheet="first"), "logistic", **QUICK)
    assert wb.validate(model, path, reading=wb.Reading(sheet="later")).result.included_rows == 150


def test_another_unit_is_refused_or_asked_about(first, model, later):
    with pytest.raises(Question, match="glucose"):
        wb.validate(model, molar := later.assign(glucose=later["glucose"] / 18))
    assert "test-values" in codes(wb.validate(model, molar, accept="glucose"))
    with pytest.raises(Question, match="level"):
        wb.validate(trained(first, "linear", "level"), later.assign(level=later["level"] / 10))


def test_one_class_is_refused_and_few_or_reversed_events_are_said(model, later, validation):
    with pytest.raises(WorkbenchError, match="the class 'well' in all"):
        wb.validate(model, later[later["outcome"] == "well"])
    few = wb.validate(model, later[:60])
    assert "few-events" in codes(few) - codes(validation) and "Take care" in page(few.report_bytes(".html"))
    assert "reversed" in codes(wb.validate(model, later, merge={"ill": "well", "well": "ill"}))


def test_a_validation_has_the_views_of_a_result_and_is_saved_like_one(model, later, tmp_path):
    later.to_csv(path := tmp_path / "later.csv", index=False)
    validation = wb.validate(model, path)
    assert validation.view("importance")["predictor"][0] == "age"
    with pytest.raises(WorkbenchError, match="is for a comparison"):
        validation.view("learning-curve")
    validation.at_threshold(0.2).save(saved := tmp_path / "v.wbstudy")
    opened = wb.open_study(saved, path)
    smokers = later["smoker"] == "yes"
    expected = roc_auc_score(later["outcome"][smokers] == "ill", model.predict(later)["p_ill"][smokers])
    found = opened.view("subgroups", column="smoker").query("measure == 'auc'")["value"].iloc[1]
    assert found == pytest.approx(expected)
    assert "standardised mean difference" in page(wb.open_study(saved).report_bytes(".html"))
    with pytest.raises(WorkbenchError, match="nothing is fitted"):
        wb.run(saved)


def test_a_validations_report_says_nothing_of_fitting_here(validation):
    text = page(validation.report_bytes(".html"))
    for words in ("nothing was refitted", "DeLong", "Net benefit", "(n = 600)"):
        assert words in text
    for words in ("Each learner was fitted", "to develop the models", "Riley", "held out and"):
        assert words not in text


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("model-1/*-state.wbmodel"))[:3], ids=lambda path: path.stem)
def test_a_model_of_the_first_release_is_validated_and_recalibrated(path):
    model = wb.open_model(path)
    table = patients("state", 120)
    validation = wb.validate(model, table)
    assert "earlier release" in page(validation.report_bytes(".html"))
    updated = wb.open_model(wb.recalibrate(model, validation).to_bytes())
    assert updated.predict(table)["p_ill"].mean() == pytest.approx((table["state"] == "ill").mean())


@pytest.mark.parametrize("learner", ["logistic", "Logistic", "rbf"])
@pytest.mark.parametrize("positive", ["ill", "well"])
@pytest.mark.parametrize("slope", [False, True])
def test_recalibration_is_the_logistic_regression_of_statsmodels(first, later, learner, positive, slope):
    model = trained(first, learner, positive=positive)
    odds, y = logit(model.predict(later)[f"p_{positive}"].to_numpy()), (later["outcome"] == positive).to_numpy(float)
    terms, offset = (sm.add_constant(odds), None) if slope else (np.ones(len(y)), odds)
    fit = sm.GLM(y, terms, sm.families.Binomial(), offset=offset).fit()
    updated = wb.open_model(wb.recalibrate(model, wb.validate(model, later), slope=slope).to_bytes())
    np.testing.assert_allclose(updated.predict(later)[f"p_{positive}"], fit.fittedvalues, atol=1e-6)
    [done] = updated.summary()["recalibrations"]
    assert [*done["intercepts"], *filter(None, [done["slope"]])] == pytest.approx(fit.params, abs=1e-5)


@pytest.mark.parametrize("learner", ["linear", "rbf"])
def test_a_number_is_recalibrated_by_least_squares(first, later, learner):
    model = trained(first, learner, "level")
    fit = sm.OLS(later["level"], sm.add_constant(model.predict(later)["predicted"])).fit()
    updated = wb.recalibrate(model, wb.validate(model, later))
    np.testing.assert_allclose(updated.predict(later)["predicted"], fit.fittedvalues, rtol=1e-6)


@pytest.mark.parametrize("learner", ["logistic", "rbf"])
def test_many_classes_are_recalibrated_as_a_conditional_logit(first, later, learner):
    from statsmodels.discrete.conditional_models import ConditionalLogit

    model, few, names = trained(first, learner, "grade"), later[:250], ["p_low", "p_mid", "p_top"]
    terms = np.column_stack([np.log(model.predict(few)[names].to_numpy()).ravel(), np.tile(np.eye(3)[:, 1:], (250, 1))])
    chosen = (few["grade"].to_numpy()[:, None] == ["low", "mid", "top"]).ravel()
    fit = ConditionalLogit(1 * chosen, terms, groups=np.arange(250).repeat(3)).fit(method="newton", disp=0)
    odds = np.exp(terms @ fit.params).reshape(250, 3)
    updated = wb.recalibrate(model, wb.validate(model, few), slope=True)
    np.testing.assert_allclose(updated.predict(few)[names], odds / odds.sum(axis=1, keepdims=True), atol=1e-5)


def test_a_recalibrated_model_says_so_and_is_not_validated_where_it_was_fitted(model, later, validation):
    updated = wb.open_model(wb.recalibrate(model, validation).to_bytes())
    assert "recalibrated" in updated.describe() and "multiplied by" in updated.methods()
    assert "is no validation" in page(updated.report_bytes(".html"))
    with pytest.raises(WorkbenchError, match="recalibrated to 700 of these"):
        wb.validate(updated, later)
    fresh = wb.validate(updated, cohort(3000, 2, shift=-0.7, steepness=0.7, oldest=78))
    assert scores(fresh)["oe_ratio"] == pytest.approx(1, abs=0.12)
    with pytest.raises(WorkbenchError, match="its own validation"):
        wb.recalibrate(updated, validation)


def test_a_recalibrated_regression_has_a_true_equation_and_no_intervals(first, later):
    model = trained(first, "logistic penalty=0")
    updated = wb.recalibrate(model, wb.validate(model, later))
    terms = pd.DataFrame(updated.summary()["coefficients"]).set_index("term")
    given = later.assign(**{"(intercept)": 1, "smoker = yes": 1 * (later["smoker"] == "yes")})[terms.index]
    np.testing.assert_allclose(expit(given @ terms["estimate"]), updated.predict(later)["p_ill"], atol=1e-9)
    assert terms["low"].isna().all()


def test_few_patients_move_the_intercept_alone_and_fewer_nothing(model, later):
    assert wb.recalibrate(model, wb.validate(model, later[:150])).trained.recalibrations[0].slope is None
    with pytest.raises(WorkbenchError, match="at least 10 patients"):
        wb.recalibrate(model, wb.validate(model, later[:18]))


def test_the_threshold_keeps_its_meaning_through_a_recalibration(first, later):
    def before_and_after(threshold, table=later):
        model = trained(first, threshold=threshold)
        return model, wb.recalibrate(model, wb.validate(model, table))

    assert before_and_after(0.2)[1].threshold == 0.2
    assert before_and_after("prevalence")[1].threshold == pytest.approx((later["outcome"] == "ill").mean())
    before, after = before_and_after("sensitivity=0.9")
    assert after.predict(later)["predicted"].tolist() == before.predict(later)["predicted"].tolist()
    rare = cohort(700, 3, shift=-3)
    assert before_and_after(None, rare)[1].threshold == pytest.approx((rare["outcome"] == "ill").mean())


def test_development_and_validation_share_one_report(first, later):
    table = first.drop(columns=["grade", "level"])
    compared = wb.compare(table, learners=["logistic", "rbf"], **QUICK)
    model = wb.train_from(compared.result, table, "logistic")
    validation = wb.validate(model, later)
    text = page(model.report_bytes(".html", [compared, validation]))
    for words in ("Development: Performance", "The model: What it needs", "Validation: Performance"):
        assert words in text
    assert text.count("<h2>References") == text.count("lists what a paper on a prediction model") == 1
    assert "before recalibration" in page(wb.recalibrate(model, validation).report_bytes(".html", [validation]))
    with pytest.raises(WorkbenchError, match="another model"):
        trained(first, "rbf").report_bytes(".html", [validation])


def test_the_command_validates_recalibrates_and_can_be_repeated(model, later, tmp_path, cli):
    import shlex

    model.save(saved := tmp_path / "m.wbmodel")
    later.to_csv(path := tmp_path / "later.csv", index=False)
    outputs = ["--recalibrate", tmp_path / "new.wbmodel", "--no-slope", "--joint-report", tmp_path / "j.html"]
    status, out, _ = cli("validate", saved, path, "--filter", "age >= 40", "--json", *outputs)
    assert status == 0 and "Recalibrated." in (tmp_path / "j.html").read_text(encoding="utf-8")
    [entry] = wb.History().entries()
    again = shlex.split(wb.Comparison(wb.History().open(entry.id)).command_line())[1:]
    repeated = json.loads(cli(*again, "--json")[1])
    assert "alidation" in entry.name and repeated["learners"][0]["scores"] == json.loads(out)["learners"][0]["scores"]
    assert "Development" in cli("validate", saved, path)[1]
    assert cli("validate", saved, path, "--recalibrate", saved)[0] == 2
