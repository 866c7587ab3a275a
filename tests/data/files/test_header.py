import pytest

from tests.data.files.reading import codes, opened, refusal, values
from tests.data.files.test_excel import workbook

SCORES = [[12, 30.5, 4, 8.1, "well"], [7, 11.2, 2, 3.5, "well"], [20, 80.1, 15, 42.0, "ill"], [9, 6.3, 9, 7.7, "ill"]]
PATIENTS = "P01,61,24.5,F\nP02,47,31.2,M\nP03,55,19.1,F\nP04,70,22.8,M\n"


def text(*rows):
    return "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)


def both(rows, merges=()):
    """The sheet, and the CSV file that it is saved as."""
    content = workbook(lambda book: [book["ward"].merge_cells(span) for span in merges], ward=rows)
    return [(content, "ward.xlsx"), (text(*rows), "ward.csv")]


def known(dataset, what):
    return {name: getattr(entry, what) for name, entry in dataset.codebook.entries.items() if getattr(entry, what)}


@pytest.mark.parametrize(
    ("header", "merges", "names"),
    [
        (
            [["In", None, "Out", None, None], ["NIHSS", "CRP", "NIHSS", "CRP", "outcome"]], ["A1:B1", "C1:D1"],
            ["In NIHSS", "In CRP", "Out NIHSS", "Out CRP", "outcome"],
        ),
        (
            [["In", None, "Out", None, "outcome"], ["NIHSS", "CRP", "NIHSS", "CRP", None]], ["A1:B1", "C1:D1", "E1:E2"],
            ["In NIHSS", "In CRP", "Out NIHSS", "Out CRP", "outcome"],
        ),
        (
            [["In", "In", "Out", "Out", None], ["NIHSS", "CRP", "NIHSS", "CRP", "outcome"]], [],
            ["In NIHSS", "In CRP", "Out NIHSS", "Out CRP", "outcome"],
        ),
        (
            [[2019, None, 2020, None, None], ["NIHSS", "CRP", "NIHSS", "CRP", "outcome"]], ["A1:B1", "C1:D1"],
            ["2019 NIHSS", "2019 CRP", "2020 NIHSS", "2020 CRP", "outcome"],
        ),
        (
            [["age", "bmi", "Pressure", None, "outcome"], [None, None, "high", "low", None]], ["C1:D1"],
            ["age", "bmi", "Pressure high", "Pressure low", "outcome"],
        ),
        (
            [["age", "CRP", None, None, "outcome"], [None, "day 1", "day 2", "day 3", None]], ["B1:D1"],
            ["age", "CRP day 1", "CRP day 2", "CRP day 3", "outcome"],
        ),
        (
            [["age", "CRP", None, None, "outcome"], [None, 0, 6, 24, None]], ["B1:D1"],
            ["age", "CRP 0", "CRP 6", "CRP 24", "outcome"],
        ),
        (
            [["Eye", None, None, None, "outcome"], ["Left", None, "Right", None, None], ["a", "b", "a", "b", None]],
            ["A1:D1", "A2:B2", "C2:D2"], ["Eye Left a", "Eye Left b", "Eye Right a", "Eye Right b", "outcome"],
        ),
        ([[None, 1, 2, 3, 4], ["a", "b", "c", "d", "outcome"]], [], ["a", "b", "c", "d", "outcome"]),
        ([[1, 2, 3, 4, 5], ["a", "b", "c", "d", "outcome"]], [], ["a", "b", "c", "d", "outcome"]),
        ([[12.0, 32.03, 7.5, 15.3, None], ["a", "b", "c", "d", "outcome"]], [], ["a", "b", "c", "d", "outcome"]),
        ([["a", "b", "c", "d", "outcome"], [1, 2, 3, 4, 5]], [], ["a", "b", "c", "d", "outcome"]),
        ([["Stroke unit", *[None] * 4], ["a", "b", "a", "d", "outcome"]], ["A1:E1"], ["a", "b", "a_2", "d", "outcome"]),
    ],
)  # fmt: skip
def test_a_header_of_several_rows_keeps_every_name_and_every_patient(header, merges, names):
    for file in both([*header, *SCORES], merges):
        dataset = opened(*file)
        assert (list(dataset.frame), dataset.frame.to_numpy().tolist()) == (names, SCORES), file[1]
        assert opened(*file, header_row=dataset.guessed.header_row).frame.equals(dataset.frame)


def test_the_lowest_rows_names_can_be_chosen():
    content = text(["In", None, "Out", None, None], ["NIHSS", "CRP", "NIHSS", "CRP", "outcome"], *SCORES)
    assert list(opened(content, header_row=2).frame) == ["NIHSS", "CRP", "NIHSS_2", "CRP_2", "outcome"]


def test_titles_over_names_that_stand_alone_become_labels():
    rows = [["In", None, "Out", None, None], ["NIHSS", "CRP", "mRS", "ESR", "outcome"], *SCORES]
    for file in both(rows, ["A1:B1", "C1:D1"]):
        labels = {"NIHSS": "In NIHSS", "CRP": "In CRP", "mRS": "Out mRS", "ESR": "Out ESR"}
        assert known(opened(*file), "label") == labels


@pytest.mark.parametrize(
    "first",
    [
        ",pending,pending,", "P00,pending,awaited,", ",ausstehend,ausstehend,F", "pending,pending,pending,pending",
        ",to follow,haemolysed,", ",n/d,ND,", ",(pending),(pending),", ",εκκρεμεί,-,", ",TBC,,", ",H,L,M",
    ],
)  # fmt: skip
def test_a_first_patient_whose_results_are_words_is_a_patient(first):
    assert values(opened(f"id,age,bmi,sex\n{first}\n{PATIENTS}"))["age"] == [None, 61, 47, 55, 70]


def test_a_last_patient_whose_results_are_words_is_a_patient():
    rows = PATIENTS.replace("\n", ",1\n")
    assert values(opened(f"id,age,bmi,sex,ill\n{rows}P05,,pending,,\n"))["id"][-1] == "P05"


@pytest.mark.parametrize(
    ("row", "units"),
    [
        (",years,kg/m2,", {"age": "years", "bmi": "kg/m2"}),
        (",(Jahre),[kg/m²],", {"age": "Jahre", "bmi": "kg/m²"}),
        (",mmHg,mmHg,M/F", {"age": "mmHg", "bmi": "mmHg"}),
        ("-,10^9/L,%,0/1", {"age": "10^9/L", "bmi": "%"}),
        (",y,-,", {"age": "y"}),
        (",лет,ммоль/л,", {"age": "лет", "bmi": "ммоль/л"}),
    ],
)
def test_a_row_of_units_gives_its_units(row, units):
    dataset = opened(f"id,age,bmi,sex\n{row}\n{PATIENTS}")
    assert (len(dataset.frame), known(dataset, "unit"), codes(dataset)) == (4, units, ["units-row"])


def test_units_under_titles_and_names_join_no_name():
    header = [
        ["In", None, "Out", None, None],
        ["Hb", "CRP", "Hb", "CRP", "outcome"],
        ["g/dL", "mg/L", "g/dL", "mg/L", None],
    ]
    units = {"In Hb": "g/dL", "In CRP": "mg/L", "Out Hb": "g/dL", "Out CRP": "mg/L"}
    for file in both([*header, *SCORES], ["A1:B1", "C1:D1"]):
        assert known(opened(*file), "unit") == units


@pytest.mark.parametrize("word", ["pending", "-", "m"])
def test_one_word_throughout_is_a_patient(word):
    assert len(opened(f"age,bmi\n{word},{word}\n61,24.5\n47,31.2\n").frame) == 3


def test_a_row_of_different_words_is_doubted_and_is_a_patient_once_emptied_as_advised():
    header = ["a", "b", "c", "d", "outcome"]
    assert codes(opened(text(header, ["ask", "lost", "due", "late", "open"], *SCORES))) == ["doubtful-names"]
    assert len(opened(text(header, [None, None, None, None, "open"], *SCORES)).frame) == 5


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("age,Cells,\nyears,%,10^9/L\n61,55,4.1\n47,62,3.3\n", ["age", "Cells %", "Cells 10^9/L"]),
        ("In,,Out\na,b,a,b\n1,2.5,3,4\n5,6.5,7,8\n", ["In a", "In b", "Out a", "Out b"]),
        ("L,,R,\na,b,a,b\nx,u,y,v\ny,u,x,u\nx,v,x,v\ny,v,y,u\n", ["L a", "L b", "R a", "R b"]),
        ("Ward 3,spring\n,age,bmi,n\n0,61,24.5,3\n1,47,31.2,9\n", ["row_name", "age", "bmi", "n"]),
    ],
)
def test_titles_join_the_names_that_need_them(content, names):
    assert list(opened(content).frame) == names


ORANGE = "2\t61\t7\t11\t0.5\tlow\n1\t47\t9\t12\t2\tvery high\n2\t55\t8\t13\t1\tlow\n"


@pytest.mark.parametrize(
    "header",
    [
        "ill\tage\tcrp\tbed\tw\tgrade\nd\tc\tc\ts\tc\td\nclass\t\tignore\tmeta\tweight\t\n",
        "ill\tage\tcrp\tbed\tw\tgrade\ndiscrete\tcontinuous\t\tstring\tc\tlow very\\ high\nc\tunit=y\ti\tm\tw\n",
        "cD#ill\tC#age\ti#crp\tmS#bed\tw#w\tgrade\n",
    ],
)
def test_oranges_types_and_roles_are_followed(header):
    dataset = opened(header + ORANGE, "ward.tab")
    assert values(dataset) == {
        "ill": ["2", "1", "2"], "age": [61, 47, 55], "crp": [7, 9, 8], "bed": ["11", "12", "13"], "w": [0.5, 2, 1],
        "grade": ["low", "very high", "low"],
    }  # fmt: skip
    assert known(dataset, "role") == {"ill": "outcome", "crp": "ignored", "bed": "ignored", "w": "ignored"}
    assert dataset.weights.tolist() == [0.5, 2, 1]


def test_oranges_row_of_flags_may_be_empty_and_its_labels_keep_their_order():
    dataset = opened("age\tgrade\nc\tmild bad\n\t\n61\tbad\n47\tmild\n", "ward.tab")
    assert (len(dataset.frame), list(dataset.frame["grade"].cat.categories)) == (2, ["mild", "bad"])


def test_patients_whose_values_are_letters_are_not_oranges_header():
    assert len(opened("base\tsite\nc\tt\nc\tm\nt\tt\nc\tm\n", "ward.tab").frame) == 4


ENDED = "age,bmi,dx,\n61,24.5,gout,\n47,31.2,flu,\n55,19.1,flu,\n70,22.8,gout,\n38,27.4,flu,\n"


@pytest.mark.parametrize(
    "content",
    [
        ENDED.replace("55,19.1,flu,", "55,19,1,flu"),
        ENDED.replace("55,19.1,flu,", "55,19,1,flu,"),
        ENDED.replace("55,19.1,flu,", "55,flu,"),
        ENDED.replace("55,19.1,flu,", "55,19,1,flu").replace("u,\n", "u\n").replace("t,\n", "t\n"),
        ENDED.replace("55,19.1,flu,", "55,19,1,3.3").replace("gout", "1.5").replace("flu", "2.5"),
    ],
)
def test_a_separator_at_the_end_of_the_header_lets_no_slipped_row_through(content):
    assert "line 4: " in refusal(content)


def test_a_column_beyond_the_names_opens_once_it_is_named_as_advised():
    content = ENDED.replace("19.1,flu,", "19.1,flu,gout")
    assert "give that column a name" in refusal(content)
    assert values(opened(content.replace("dx,", "dx,second")))["second"] == [None, None, "gout", None, None]


def test_a_note_beside_the_table_is_kept_out_of_the_study():
    dataset = opened(ENDED.replace("19.1,flu,", "19.1,flu,ring her"))
    assert (known(dataset, "role"), codes(dataset)) == ({"column_4": "ignored"}, ["unnamed-columns", "notes-beside"])


@pytest.mark.parametrize("quote", ["", '"'])
@pytest.mark.parametrize("before", [0, 100])
def test_a_very_long_cell_is_read_whole(quote, before):
    note = "word " * 27_000 + "end"
    content = "age,note\n" + "50,well\n" * before + f"61,{quote}{note}{quote}\n\n47,well\n"
    assert values(opened(content))["note"][before] == note


@pytest.mark.parametrize("mended", ['"5 ft",flu', "5 ft,flu"])
def test_an_open_quotation_is_mended_as_advised(mended):
    content = 'height,dx\n"5 ft,flu\n6 ft,gout\n'
    assert "Close it or remove it" in refusal(content)
    assert values(opened(content.replace('"5 ft,flu', mended)))["dx"] == ["flu", "gout"]


def test_a_study_or_model_of_the_first_edition_finds_the_names_that_it_knows():
    dataset = opened(text(["In", None, "Out", None, None], ["NIHSS", "CRP", "NIHSS", "CRP", "outcome"], *SCORES))
    earlier = dataset.as_read_for(dataset.source.changed(edition=1))
    assert list(earlier.frame) == ["NIHSS", "CRP", "NIHSS_2", "CRP_2", "outcome"]
