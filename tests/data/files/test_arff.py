import numpy as np
import pandas as pd
import pytest

from tests.data.files.reading import codes, opened, refusal, values

HEADER = "@relation clinic\n@attribute age numeric\n@attribute bmi numeric\n@attribute dx {flu,gout}\n@data\n"
CLEAN = {"age": [61, 47], "bmi": [24.5, None], "dx": ["gout", "flu"]}


def one_column(declared, *rows, **reading):
    return opened(f"@relation r\n@attribute {declared}\n@data\n" + "\n".join(rows), "r.arff", **reading)


@pytest.mark.parametrize(
    ("rows", "mended"),
    [
        ("61,24.5,gout\n47,?,flu\n", []),
        ("61, 24.5, gout\n47,   ?, flu", []),
        ("61 ,24.5 , gout \n47 , ? ,flu\n", []),
        ("61\t24.5\tgout\n47\t?\tflu\n", []),
        ("61 24.5 gout\n47 ? flu\n", []),
        ("61,24.5,gout\r\n47,?,flu\r", []),
        ("\n% first\n61,24.5,gout % seen twice\n%,,\n\n47,?,flu\n%\n%\n", []),
        ("'61',\"24.5\",'gout'\n4.7e1,NaN,\"flu\"\n", []),
        ("{0 61,1 24.5,2 gout}\n{0 47, 1 ?}\n", []),
        ("61,24.5,gout,\n47,?,flu,\n", ["extra-commas"]),
        ("61,,24.5,gout\n,47,?,flu\n", ["extra-commas"]),
        ("61,\t24.5,gout\t\n47,\t?,flu\n", ["stray-tabs"]),
    ],
)
def test_rows_in_any_form_give_the_same_values_and_slips_are_told(rows, mended):
    dataset = opened(HEADER + rows, "clinic.arff")
    assert (values(dataset), codes(dataset), dataset.weights) == (CLEAN, mended, None)


@pytest.mark.parametrize(
    "header",
    [
        HEADER.upper().replace("AGE", "age").replace("BMI", "bmi").replace("DX {FLU,GOUT}", "dx {flu,gout}"),
        HEADER.replace(" ", "\t"),
        HEADER.replace("@attribute", " \t@Attribute"),
        HEADER.replace("numeric\n", "numeric % as weighed\n").replace("}", "} % final"),
        HEADER.replace("age numeric", "age integer [18,99]").replace("bmi numeric", "bmi real (10.0, 80.0)"),
        HEADER.replace("bmi numeric", "bmi integer"),
        HEADER.replace(" {flu,gout}", "{ flu , 'gout' }"),
        HEADER.replace("@data\n", "@data "),
        HEADER.removeprefix("@relation clinic\n"),
        "\ufeff% about\n\n" + HEADER,
    ],
)
def test_headers_in_any_form_give_the_same_values(header):
    assert values(opened(header + "61,24.5,gout\n47,?,flu\n", "clinic.arff")) == CLEAN


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        ("47,,flu", "line 7: '47,,flu' has 2 values, but 3 attributes"),
        ("47,20,flu,1", "line 7: '47,20,flu,1' has 4 values"),
        ("47,20,bird flu", "line 7: '47,20,bird flu' has 4 values"),
        ("47,<18,flu", "line 7: '<18' is not a number, but 'bmi' is numeric"),
        ("47,'?',flu", "line 7: '?' is not a number"),
        ("47,1_0,flu", "line 7: '1_0' is not a number"),
        ("\n\n47,20,Flu", "line 9: 'Flu' is not a label of 'dx', which declares flu and gout"),
        ("47,20,'flu", "line 7: a quotation mark"),
        ("47,20,flu,{-1}", "line 7: the row's weight '-1'"),
        ("47,{20},flu", "line 7: a brace"),
        ("{1 20,0 47}", "line 7: the sparse index '0'"),
        ("{3 20}", "line 7: the sparse index '3'"),
        ("{0 47,1}", "line 7: the sparse row"),
    ],
)
def test_an_ambiguous_row_is_refused_by_line_and_cause(rows, said):
    assert f"clinic.arff, {said}" in refusal(f"{HEADER}61,24.5,gout\n{rows}\n", "clinic.arff")


@pytest.mark.parametrize(
    ("declared", "said"),
    [
        ("@attribute dx {flu,gout,flu}", "declares the label 'flu' twice"),
        ("@attribute dx factor", "'dx' has the unknown type 'factor'"),
        ("@attribute blood sugar numeric", "quote a name that holds a space"),
        ("@attribute ecg relational\n@attribute mv numeric\n@end ecg", "'ecg' is a relational attribute"),
        ("@attribute burn {5%,10%}", "one pair of braces"),
        ("@attribute 'dx numeric", "is not closed"),
        ("@attribute dx", "needs a name and a type"),
        ("@attribute seen date 'yyyy-ww'", "the letter w is not supported"),
        ("attribute dx numeric", "expected @relation, @attribute or @data"),
        ("@data", "@data comes before any @attribute"),
    ],
)
def test_a_faulty_attribute_is_refused_by_line_and_cause(declared, said):
    message = refusal(f"@relation r\n{declared}\n@data\n1\n", "r.arff")
    assert message.startswith("r.arff, line 2: ")
    assert said in message


def test_a_file_without_rows_or_without_data_is_refused():
    assert "no rows" in refusal(HEADER + "% none yet\n", "r.arff")
    assert "no @data line" in refusal(HEADER.removesuffix("@data\n"), "r.arff")


@pytest.mark.parametrize(
    ("token", "label"),
    [
        (r"'Paget\'s'", "Paget's"),
        ('"Paget\'s"', "Paget's"),
        ("Paget's", "Paget's"),
        ("'hip, left'", "hip, left"),
        ('"over 5%"', "over 5%"),
        (r"'over 5\%'", "over 5%"),
        (r"'\'(2.5-inf)\''", "'(2.5-inf)'"),
        (r"'a\tb\nc\\d\101'", "a\tb\nc\\dA"),
        ("'?'", "?"),
        ("''", ""),
        ("'{x}'", "{x}"),
        ("'padded '", "padded "),
        ("πυρετός", "πυρετός"),
        ("3rd=x", "3rd=x"),
    ],
)
def test_quotes_and_escapes_mean_the_same_in_names_labels_and_strings(token, label):
    assert values(one_column(f"dx {{other,{token}}}", token, "?", "other")) == {"dx": [label, None, "other"]}
    assert values(one_column("note string", token, "?")) == {"note": [label, None]}
    assert list(one_column(f"{token} numeric", "1").frame) == [label or "column_1"]


def test_labels_keep_their_declared_order_and_spelling_even_when_unused():
    column = one_column("grade {3,1.0,01,Low,low}", "low", "1.0").frame["grade"]
    assert list(column.cat.categories) == ["3", "1.0", "01", "Low", "low"]


def test_repeated_names_are_numbered_without_taking_another_columns_name():
    names = "".join(f"@attribute {name} real\n" for name in ("gene", "gene", "gene_2", "gene"))
    dataset = opened(f"@relation r\n{names}@data\n1,2,3,4", "r.arff")
    assert values(dataset) == {"gene": [1], "gene_3": [2], "gene_2": [3], "gene_4": [4]}
    assert codes(dataset) == ["repeated-names"]


def test_a_sparse_row_leaves_out_zeros_and_first_labels():
    dataset = opened(
        "@relation r\n@attribute n real\n@attribute dx {'no pain',pain}\n@attribute note string\n"
        "@attribute seen date yyyy\n@data\n{}\n{0 ?,1 pain,2 'a, b',3 2024},{2}\n",
        "r.arff",
    )
    dates = [pd.Timestamp("1970"), pd.Timestamp("2024")]
    assert values(dataset) == {"n": [0, None], "dx": ["no pain", "pain"], "note": [None, "a, b"], "seen": dates}
    assert dataset.weights.tolist() == [1, 2]


@pytest.mark.parametrize(("second", "weight"), [("47,?,flu", 1), ("47,?,flu, {2.5}", 2.5), ("47,?,flu {0}", 0)])
def test_rows_keep_their_weights(second, weight):
    dataset = opened(f"{HEADER}61,24.5,gout,{{0.25}}\n{second}\n", "r.arff")
    assert (values(dataset), dataset.weights.tolist()) == (CLEAN, [0.25, weight])


def test_a_weight_on_a_column_is_noted_and_is_not_a_label():
    dataset = opened(
        "@relation r\n@attribute a real {0.5}\n@attribute b {1} {3}\n@attribute c {2}\n@data\n7,1,2", "r.arff"
    )
    assert values(dataset) == {"a": [7], "b": ["1"], "c": ["2"]}
    assert dataset.findings[0].columns == ("a", "b")


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("", "2024-02-29T17:05:09", "2024-02-29 17:05:09"),
        (r"'yyyy-MM-dd\'T\'HH:mm'", "2024-02-29T17:05", "2024-02-29 17:05"),
        ('"dd/MM/yyyy"', "5/06/1931", "1931-06-05"),
        ("yyyyMMdd", "20240229", "2024-02-29"),
        ("yyyy-MM-dd HH:mm", "'2024-02-29 17:05'", "2024-02-29 17:05"),
        ('"EEE, d MMM yy h:mm a"', "'Thu, 29 Feb 96 12:05 AM'", "1996-02-29 00:05"),
        ('"MMMM d, yyyy"', "'June 5, 2024'", "2024-06-05"),
        ('"yyyy-MM-dd HH:mm:ss.SSSZ"', "'2024-02-29 01:00:00.250+0230'", "2024-02-28 22:30:00.250"),
        ("\"yyyy.DDD 'o''clock' k z\"", '"2024.060 o\'clock 24 EET"', "2024-02-28 22:00"),
    ],
)
def test_dates_follow_javas_patterns(pattern, text, moment):
    assert values(one_column(f"seen date {pattern}", text, "?")) == {"seen": [pd.Timestamp(moment), None]}


@pytest.mark.parametrize("text", ["29/02/2024", "2023-02-29"])
def test_a_date_that_does_not_fit_its_pattern_is_refused(text):
    content = f"@relation r\n@attribute seen date yyyy-MM-dd\n@data\n2024-01-01\n{text}\n"
    assert f"line 5: '{text}' is not a date like yyyy-MM-dd" in refusal(content, "r.arff")


def test_infinity_is_missing_and_is_told():
    dataset = one_column("ratio real", "1", "-Infinity", "1e999")
    assert (values(dataset), codes(dataset)) == ({"ratio": [1, None, None]}, ["infinite-values"])


def test_the_relation_keeps_the_filters_that_weka_names_in_it():
    relation = "two wards-weka.filters.supervised.instance.Resample-B0.0"
    assert opened(HEADER.replace("clinic", f"'{relation}'") + "1,2,flu", "r.arff").relation == relation


def test_arff_is_known_by_its_content_and_read_in_a_western_code_page():
    content = "@relation r\n@attribute âge real\n@attribute fièvre {légère,sévère}\n@data\n3,sévère\n".encode("cp1252")
    assert values(opened(content, "export.txt")) == {"âge": [3], "fièvre": ["sévère"]}


def test_a_type_can_be_changed_and_numbers_then_keep_their_spelling():
    assert values(one_column("sg real", "1.010", "?", "07", kinds={"sg": "category"})) == {"sg": ["1.010", None, "07"]}
    column = one_column("sg {1.010,1.025}", "1.025", "?", kinds={"sg": "number"}).frame["sg"]
    np.testing.assert_array_equal(column, [1.025, np.nan])
