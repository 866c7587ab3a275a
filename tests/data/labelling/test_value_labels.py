import pandas as pd
import pytest

import workbench as wb


def labelled(cells, values, *more):
    table = wb.load(pd.DataFrame({"x": cells, "n": range(len(cells))}), describe=[f"x values='{values}'", *more])
    column = table.frame["x"]
    return column.astype(object).where(column.notna(), None).tolist(), [each.code for each in table.findings]


@pytest.mark.parametrize(
    ("cells", "values", "expected", "codes"),
    [
        ([2, 1, None], "1=male|2=female", ["female", "male", None], []),
        (["01", "2.0", "?"], "1=male|02=female", ["male", "female", None], []),
        (["m", "F"], "M=man|F=woman", ["man", "woman"], []),
        (["Male", "2", "female"], "1=male|2=female", ["male", "female", "female"], []),
        (["NA", "EU", ""], "NA=North America|EU=Europe", ["North America", "Europe", None], []),
        (["0", "1+", "2+", "0"], "0=none|1+=trace|2+=much", ["none", "trace", "much", "none"], []),
        (["10 mg", "20 mg"], "1=10 mg|2=20 mg", ["10 mg", "20 mg"], []),
        (["<5", "5", "7"], "1=<5|2=5|3=7", ["<5", "5", "7"], []),
        (["1", "2", "1", "unknown"], "1=a|2=b|9=unknown", ["a", "b", "a", "unknown"], []),
        (["Checked", "Unchecked"], "0=no|1=yes", ["yes", "no"], []),
        ([1, 2, 0], "1=yes|2=no", ["yes", "no", "0"], ["unlabelled-codes"]),
        ([1, 2, 3], "1=a|2=other|3=other", ["a", "other (2)", "other (3)"], ["shared-labels"]),
        ([0, 1], "0=1|1=2|2=3", ["1 (0)", "2 (1)"], []),
        (["1", "2", "3"], "0=1|1=2|2=3", ["1", "2", "3"], []),
        ([40, 99, 61], "99=unknown", [40, None, 61], ["labelled-missing"]),
        ([1, 4, 5, 7, 10], "1=declining|10=improving", [1, 4, 5, 7, 10], ["partly-labelled"]),
        ([40, 61], "99=unknown", [40, 61], []),
        ([0, 3, 5, 10], "0=no pain|10=worst", [0, 3, 5, 10], ["partly-labelled"]),
        (["left", "right"], "1=male|2=female", ["left", "right"], ["other-coding"]),
    ],
)
def test_codes_become_labels_and_a_measurement_stays_a_number(cells, values, expected, codes):
    found, told = labelled(cells, values)
    assert found == expected
    assert [code for code in told if code != "missing-marks"] == codes


def test_a_type_that_is_asked_for_counts_first(coded, book):
    assert wb.load(coded, codebook=book, kinds={"stage": "number"}).frame["stage"].tolist() == coded["stage"].tolist()
    assert labelled([0, 3, 10], "0=none", "x type=category")[0] == ["none", "3", "10"]


def test_entries_without_a_column_are_told_and_a_strange_codebook_is_refused(coded, book):
    [finding] = wb.load(coded.drop(columns="wt").rename(columns={"sex": "SEX"}), codebook=book).findings
    assert (finding.level, finding.seen) == ("note", "The codebook describes columns that the table lacks: wt.")
    with pytest.raises(wb.WorkbenchError, match="describes none of the columns"):
        wb.load(pd.DataFrame({"a": [1, 2]}), codebook=book)


def test_the_tables_own_unit_counts_before_the_codebooks(book):
    table = wb.load(pd.DataFrame({"wt": ["170 lb", "150 lb"]}), codebook=book)
    assert table.codebook.entry("wt").unit == "lb"
    assert "other-unit" in [each.code for each in table.findings]


@pytest.mark.parametrize(
    ("rule", "query"),
    [
        ("sex = 2", "sex == 2"),
        ("sex = female", "sex == 2"),
        ("stage in 1,III", "stage in (1, 3)"),
        ("stage >= 3", "stage >= 3"),
        ("stage < III", "stage < 3"),
    ],
)
def test_a_filter_takes_codes_and_labels(rule, query, coded, book):
    seen = wb.inspect(wb.load(coded, codebook=book), filters=[rule])
    assert seen.cohort.rows.tolist() == coded.query(query).index.tolist()


def test_an_order_beyond_the_codes_is_refused(coded):
    table = wb.load(coded, describe="sex values='1=18-39|2=40-64'")
    with pytest.raises(wb.WorkbenchError, match="ordered by their codes: 1=18-39 and 2=40-64"):
        wb.inspect(table, filters=["sex < 40"], target="surgery")


def test_the_outcome_is_named_merged_and_cut_by_its_codes(coded, book):
    table = wb.load(coded, codebook=book)
    assert wb.inspect(table, positive="0").study.positive == "conservative"
    merged = wb.inspect(table, target="stage", merge={"1": "early", "II": "early", "3": "late", "4": "late"})
    cut = wb.inspect(table, target="stage", cut=3)
    expected = [(coded["stage"] < 3).sum(), (coded["stage"] >= 3).sum()]
    assert merged.classes()["rows"].tolist() == cut.classes()["rows"].tolist() == expected
    assert wb.inspect(table, target="stage", task="number").cohort.sample.y.tolist() == coded["stage"].tolist()


@pytest.mark.parametrize(
    ("values", "positive", "is_doubted"),
    [
        ("0=conservative|1=operated", "operated", False),
        ("0=union|1=non-union", "non-union", True),
        ("0=planned|1=unplanned", "unplanned", True),
        ("0=dead|1=alive", "dead", False),
        ("0=yes|1=no", "yes", False),
        ("0=other|1=healthy", "other", False),
    ],
)
def test_labels_overrule_the_code_1_only_with_a_word_for_disease_or_health(values, positive, is_doubted, coded):
    seen = wb.inspect(wb.load(coded, describe=f"surgery values={values}"))
    assert seen.study.positive == positive
    assert ("guessed-positive" in [each.code for each in seen.findings]) == is_doubted


@pytest.mark.parametrize("stages", ["1=I|2=II|3=III|4=IV", "1=0|2=1|3=2|4=3"])
def test_a_saved_model_takes_codes_and_labels(stages, coded, coded_csv, book):
    table = wb.load(coded_csv, codebook=book, describe=f"stage values={stages}")
    model = wb.open_model(wb.train(table, "logistic", repeats=1, folds=2).to_bytes())
    expected = model.predict(table.frame)["p_operated"].tolist()
    assert len(set(expected)) > 100
    for new in (coded_csv, coded.astype(float), table):
        scored = model.predict(new)
        assert scored["p_operated"].tolist() == expected
        assert not scored["flags"].str.contains("category").any()
    assert model.in_words(scored).startswith("Risk that Treatment is 'operated'")
    assert "[sex] has a category" in model.predict({"sex": 0, "wt": 80, "stage": 2})["flags"][0]


def test_a_test_file_with_codes_is_read_as_the_training_table(coded, book):
    table = wb.load(coded[:80], codebook=book)
    result = wb.compare(table, test=coded[80:], learners=["logistic"], filters=["sex = female"]).result
    assert result.held_out.y.tolist() == coded[80:].query("sex == 2")["surgery"].tolist()


def test_a_saved_study_runs_again_with_its_edits(coded_csv, book, tmp_path):
    table = wb.load(coded_csv, codebook=book, describe=["wt label='Dry weight'", "surgery values='0=no|1=yes'"])
    wb.compare(table, learners=["logistic"], repeats=1, folds=2).save(tmp_path / "s.wbstudy")
    again = wb.run(tmp_path / "s.wbstudy").result
    assert (again.titles.title("wt"), again.labels) == ("Dry weight (kg)", ("no", "yes"))


def test_joined_and_derived_columns_are_labelled(coded, written):
    book = written(
        "book.csv",
        "name,label,unit,values\nsex,,,1=male|2=female\nheavy,Heavy,,0=light|1=heavy\ncrp,CRP,mg/L,\n"
        "smokes,Smoking,,1=never|2=now\n",
    )
    files = {
        "visits": pd.DataFrame({"sex": [1, 1, 2], "smokes": [1, 2, 1]}),
        "labs": pd.DataFrame({"sex": [1, 1, 2], "test": "crp", "value": [3.0, 8.0, 5.0]}),
    }
    joins = ["visits on=sex take=mean", "labs on=sex take=max,count tests=test value=value"]
    table = wb.load(coded, files=files, codebook=book, join=joins, derive="heavy = if(wt > 80 and sex = 1, 1, 0)")
    frame, titles = table.frame, wb.inspect(table, target="surgery").titles
    assert frame["smokes"].tolist() == coded["sex"].map({1: "now", 2: "never"}).tolist()
    assert (frame["heavy"] == "heavy").equals((coded["wt"] > 80) & (coded["sex"] == 1))
    assert list(map(titles.title, ["crp_max", "crp_count", "heavy"])) == ["CRP (max) (mg/L)", "CRP (count)", "Heavy"]
    assert not {"codebook-unused", "unlabelled-codes"} & {each.code for each in table.findings}
