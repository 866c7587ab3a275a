import pytest

from tests.data.files.reading import codes, opened, refusal, values

TEXT = "age,bmi,dx\n61,24.5,gout\n47,31.25,flu\n55,19,flu\n"
CLEAN = {"age": [61, 47, 55], "bmi": [24.5, 31.25, 19], "dx": ["gout", "flu", "flu"]}


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " ", "   ", ", ", " ; ", "~"])
def test_the_separator_is_found(separator):
    dataset = opened(TEXT.replace(",", separator))
    assert (values(dataset), codes(dataset)) == (CLEAN, [])
    assert dataset.guessed.separator == (separator.strip(" ") or " ")


@pytest.mark.parametrize(
    "content",
    [
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.rstrip(),
        TEXT + "\x1a",
        TEXT.replace("gout", "gout\0"),
        "\n\n" + TEXT.replace("gout\n", "gout\n\n  \n,,\n") + ",,\n\n",
        TEXT.replace("\n", ",\n"),
        TEXT.replace("\n", ",,,\n"),
        TEXT.replace("gout", "gout,").replace("flu", "flu,"),
        TEXT.replace("gout", "gout,"),
        TEXT.replace("dx", "dx,"),
        "".join(f",{line}\n" for line in TEXT.splitlines()),
        "".join('"' + line.replace(",", '", "') + '"\n' for line in TEXT.splitlines()),
        "".join(f'"{line}"\n' for line in TEXT.replace("flu", '""flu""').splitlines()),
        "sep=;\n" + TEXT.replace(",", ";"),
        TEXT.replace(",", ";").replace(".", ","),
        TEXT.replace("24.5", '"24,5"').replace("31.25", '"31,25"'),
        TEXT.encode("utf-8-sig"),
        TEXT.replace(",", "\t").encode("utf-16"),
        TEXT.encode("utf-16-be"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_table(content):
    assert values(opened(content)) == CLEAN


@pytest.mark.parametrize(
    ("content", "code", "header_row"),
    [
        ("Gout clinic\n\n" + TEXT, "title-rows", 3),
        ("Gout clinic,,\n,,\n" + TEXT, "title-rows", 3),
        ("Gout clinic, spring\n" + TEXT, "title-rows", 2),
        ("Exported,2024-03-09\nRows,3\n\n" + TEXT, "title-rows", 4),
        ("Measured,Measured,Found\n" + TEXT, "title-rows", 2),
        (TEXT.replace("dx\n", "dx\nyears,kg/m2,\n"), "units-row", 1),
        (TEXT.replace("dx\n", "dx\n-,-,\n"), "units-row", 1),
        (TEXT.replace("gout\n", "gout\nage,bmi,dx\n"), "repeated-header", 1),
        (TEXT + "BMI as last weighed,,\n,and checked,\n", "footer-rows", 1),
        (TEXT + "Total,74.75,\n", "footer-rows", 1),
        (TEXT + "\nSource: the clinic's register\n", "footer-rows", 1),
    ],
)
def test_rows_that_are_not_patients_are_skipped_and_told(content, code, header_row):
    dataset = opened(content)
    assert (values(dataset), codes(dataset), dataset.guessed.header_row) == (CLEAN, [code], header_row)


def test_total_as_a_label_is_a_patient():
    rows = "partial,61\npartial,47\npartial,50\npartial,52\ntotal,55\n"
    assert values(opened("gastrectomy,age\n" + rows))["age"] == [61, 47, 50, 52, 55]


def test_a_first_patient_with_only_marks_and_limits_is_a_patient():
    assert values(opened("crp,bmi,dx\n<5,NA,gout\n12,20,flu\n30,21,flu\n"))["dx"] == ["gout", "flu", "flu"]


def test_a_header_of_two_rows_fills_its_own_gaps():
    dataset = opened("id,pressure,,dx\n,high,low,\n1,120,80,flu\n2,135,90,flu\n")
    assert list(dataset.frame) == ["id", "pressure high", "pressure low", "dx"]


@pytest.mark.parametrize("header", ["0,1,2", "age,2024,dx", "24,48,dx"])
def test_names_may_be_numbers(header):
    assert list(opened(TEXT.replace("age,bmi,dx", header)).frame) == header.split(",")


@pytest.mark.parametrize(
    "content", ["id,0,6,12,24\nA,91,85,99,70\nB,80,95,72,71\n", "id,1053,117,8021,43\nA,.1,.2,.3,.4\nB,.5,.6,.7,.8\n"]
)
def test_hours_and_probe_numbers_are_names(content):
    assert list(opened(content).frame) == content.partition("\n")[0].split(",")


@pytest.mark.parametrize("rows", ["47,31.25,flu\n61,24.5,gout\n55,19,flu\n", "47,31.25,1\n61,24.5,0\n55,19,1\n"])
def test_a_file_with_no_header_loses_no_patient(rows):
    dataset = opened(rows)
    assert (values(dataset)["column_1"], codes(dataset)) == ([47, 61, 55], ["no-header"])


@pytest.mark.parametrize(
    "content",
    [
        'age,bmi,dx\n"5",61,24.5,gout\n"2",47,31.25,flu\n"9",55,19,flu\n',
        "age,bmi,dx\n1,61,24.5,gout\n2,47,31.25,flu\n4,55,19,flu\n",
        '"","age","bmi","dx"\n"1",61,24.5,"gout"\n"2",47,31.25,"flu"\n"3",55,19,"flu"\n',
        ",age,bmi,dx\n0,61,24.5,gout\n1,47,31.25,flu\n2,55,19,flu\n",
    ],
)
def test_row_names_of_r_and_pandas_are_text_and_shift_nothing(content):
    dataset = opened(content)
    assert dataset.guessed.kinds["row_name"] == "text"
    assert {name: column for name, column in values(dataset).items() if name != "row_name"} == CLEAN


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (TEXT + "70,22,5,flu\n", "line 5: '70 | 22 | 5 | flu' has 4 values, but the header has 3"),
        (TEXT.replace("24.5", "24,5"), "line 2: '61 | 24 | 5 | gout' has 4 values"),
        ("age,bmi,dx\n61,24,5,gout\n47,31,25,flu\n", "line 2: '61 | 24 | 5 | gout' has 4 values"),
        (TEXT + "70,21,\n71,22,5,\n", "line 6: '71 | 22 | 5 |' has 4 values"),
        (TEXT + "70,flu\n", "line 5: '70 | flu' has 2 values"),
        (TEXT + "70", "line 5: '70' has 1 value,"),
        (TEXT + "\nward B\n70,22,flu\n", "line 6: 'ward B' has 1 value,"),
        (
            TEXT.replace("gout", '"gout'),
            "line 2: a value in '61,24.5,\"gout' opens a quotation mark that is not closed",
        ),
        (TEXT.replace("gout", '"gout').replace("19,", '19,"'), "line 2: a value"),
    ],
)
def test_a_row_that_may_have_slipped_is_refused_by_line(content, said):
    assert f"clinic.csv, {said}" in refusal(content)


def test_quoted_values_may_hold_separators_quotes_and_line_breaks():
    dataset = opened('n,note\n1,"a, b"\n2,"said ""no""\nthen left"\n3,5\' 2" tall\n')
    assert values(dataset)["note"] == ["a, b", 'said "no"\nthen left', "5' 2\" tall"]


def test_wekas_csv_has_single_quotes_and_question_marks():
    dataset = opened("'body mass',dx\n?,'hip, left'\n24.5,'Paget\\'s disease'\n20,?\n")
    assert values(dataset) == {"body mass": [None, 24.5, 20], "dx": ["hip, left", "Paget's disease", None]}


def test_apostrophes_are_not_taken_for_wekas_quotes():
    assert values(opened("dx,site\nPaget's,'left'\n"))["site"] == ["'left'"]


def test_repeated_and_absent_names_are_made_up_and_told():
    dataset = opened("bp,bp,,dx\n120,125,7,flu\n130,135,8,gout\n")
    assert list(dataset.frame) == ["bp", "bp_2", "column_3", "dx"]
    assert codes(dataset) == ["repeated-names", "unnamed-columns"]


@pytest.mark.parametrize(
    ("encoding", "names", "label"),
    [
        ("cp1253", ["ηλικία", "έκβαση"], "θάνατος"),
        ("iso8859-7", ["ηλικία", "φύλο"], "Άνδρας"),
        ("cp1252", ["âge", "résultat"], "fièvre"),
        ("cp1252", ["age", "unit"], "µg"),
        ("cp1252", ["Größe", "Befund"], "Übelkeit"),
        ("cp1252", ["edad", "año"], "niño"),
        ("cp1252", ["age", "smoker"], "sí"),
        ("cp1251", ["возраст", "исход"], "выписан"),
        ("utf-8", ["年齢", "転帰"], "退院"),
    ],
)
def test_common_encodings_are_recognised(encoding, names, label):
    content = f"{';'.join(names)}\n61;{label}\n47;{label}\n".encode(encoding)
    assert values(opened(content)) == {names[0]: [61, 47], names[1]: [label, label]}


def test_each_guess_can_be_overruled():
    content = "a;b,c\né;2,3\n4;5,6\n".encode("cp850")
    assert values(opened(content, separator=",", encoding="cp850", header_row=2)) == {"é;2": ["4;5"], "3": [6]}
    assert len(opened(TEXT, header_row=0).frame) == 4


def test_what_was_guessed_reads_the_file_the_same_way():
    content = "Clinic\n\nseen;bmi;crp\n;kg/m2;mg/l\n13.01.2024;24,5;<5\n02.03.2024;31;40\n"
    first = opened(content)
    assert opened(content, **dict(first.guessed)).frame.equals(first.frame)


@pytest.mark.parametrize(
    ("reading", "said"),
    [({"header_row": 9}, "line 9 is empty or past the end"), ({"encoding": "greeek"}, "no encoding 'greeek'")],
)
def test_a_choice_that_cannot_work_is_refused(reading, said):
    assert said in refusal(TEXT, **reading)
