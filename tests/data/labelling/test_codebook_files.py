import io

import pandas as pd
import pyreadstat
import pytest

import workbench as wb
from workbench.data.labelling.description import Description
from workbench.data.labelling.tables import read_codebook

EXPECTED = {
    "total": Description(label="Größe, total", unit="cm"),
    "sex": Description(label="Sex", values={"1": "male", "2": "female"}),
}
TABLE = pd.DataFrame(
    {"name": ["total", "sex"], "label": ["Größe, total", "Sex"], "unit": ["cm", ""], "values": ["", "1=male|2=female"]}
)


@pytest.mark.parametrize(
    "content",
    [
        TABLE.to_csv(index=False).encode(),
        TABLE.to_csv(index=False, sep=";").encode("cp1252"),
        TABLE.to_csv(sep="\t").encode("utf-16"),
        TABLE.to_csv(index=False, sep="|").encode(),
        TABLE.to_parquet(),
        "Our codebook\n\nVariable Name,Description,Units,Coding\n"
        'total,"Größe, total",cm\nsex,Sex,NA,1=male|2=female\n'.encode(),
        "Variable;Label;Unit;Code;Value label\ntotal;Größe, total;cm;;\nsex;Sex;;1;male\n;;;2;female\n".encode(),
        "name;label;unit;values\ntotal;Größe, total;cm;\nsex;Sex;;1 = male\n;;;2 = female\n".encode(),
    ],
)
def test_a_codebook_is_read_however_it_was_saved(content):
    assert read_codebook("book.csv", content).columns == EXPECTED


def test_the_sheet_with_a_codebooks_headings_is_found():
    out = io.BytesIO()
    with pd.ExcelWriter(out) as sheets:
        pd.DataFrame({"total": range(30), "sex": 1}).to_excel(sheets, sheet_name="Data", index=False)
        pd.DataFrame().to_excel(sheets, sheet_name="Empty")
        TABLE.to_excel(sheets, sheet_name="Variables", index=False, startrow=2, startcol=1)
    assert read_codebook("book.xlsx", out.getvalue()).columns == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2\n", "book.csv: no row has the headings"),
        ("", "no row has the headings"),
        ("name,label\n", "describes no column"),
        ("name,label,unit\nwt,Weight, dry,kg\n", "book.csv, line 2: it has 4 cells"),
        ("name,label\nwt,Weight\nwt,Height\n", "line 3: wt was given another label above"),
        ("name,values\nsex,1=a|1=b\n", "line 2: The code '1' of sex has two labels"),
    ],
)
def test_a_fault_is_told_with_its_place(text, message):
    with pytest.raises(wb.WorkbenchError, match=message):
        read_codebook("book.csv", text.encode())


@pytest.mark.parametrize("ending", ["sav", "dta"])
def test_a_statistical_file_labels_a_csv_file(ending, coded, coded_csv, tmp_path):
    path, labels = tmp_path / f"labels.{ending}", {"sex": {1: "male", 2: "female"}}
    getattr(pyreadstat, f"write_{ending}")(
        coded[:3], path, column_labels={"wt": "Weight"}, variable_value_labels=labels
    )
    table = wb.load(coded_csv, codebook=path)
    assert table.frame["sex"].tolist() == coded["sex"].map(labels["sex"]).tolist()
    assert table.codebook.entry("wt").label == "Weight"


def test_the_missing_codes_of_spss_are_read_as_missing(coded, tmp_path):
    coded.loc[:4, "wt"] = 77
    pyreadstat.write_sav(coded, tmp_path / "labels.sav", missing_ranges={"wt": [77]})
    weights = wb.load(coded, codebook=tmp_path / "labels.sav").frame["wt"]
    assert weights.isna().tolist() == (coded["wt"].isna() | (coded["wt"] == 77)).tolist()


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_a_saved_codebook_reads_back_the_same(ending, coded, tmp_path):
    path = tmp_path / "ward.sav"
    labels = {"sex": {1: "male", 2: "female"}, "surgery": {0: "no", 1: "yes"}, "stage": {1: "I", 2: "II", 3: "III"}}
    pyreadstat.write_sav(coded, path, column_labels={"wt": "Weight", "sex": "Sex"}, variable_value_labels=labels)
    edits = ["wt label='' unit=kg role=identifier", r"sex label='=1+1' values='1=a, b|2=c\|3=d'", "surgery values=''"]
    edited = wb.load(path, describe=edits)
    assert edited.frame["sex"].tolist() == coded["sex"].map({1: "a, b", 2: "c|3=d"}).tolist()
    assert edited.frame["surgery"].tolist() == coded["surgery"].tolist()
    wb.codebook(edited).save(tmp_path / f"saved{ending}")
    again = wb.load(path, codebook=tmp_path / f"saved{ending}")
    pd.testing.assert_frame_equal(again.frame, edited.frame)
    assert again.codebook.entries == edited.codebook.entries
    assert again.codebook.value_labels == edited.codebook.value_labels
    assert again.findings == edited.findings


def test_a_converted_workbook_is_its_own_codebook(coded, book, tmp_path):
    table = wb.load(coded[:1], codebook=book)
    assert "codebook-apart" in [each.code for each in wb.convert(table, tmp_path / "out.xlsx")]
    again = wb.load(tmp_path / "out.xlsx", codebook=tmp_path / "out.xlsx")
    pd.testing.assert_frame_equal(again.frame, table.frame)
    assert again.codebook.entries == table.codebook.entries


def test_arff_has_the_labels_in_comments(coded_csv, book, tmp_path):
    wb.convert(coded_csv, tmp_path / "out.arff", codebook=book)
    text = (tmp_path / "out.arff").read_text(encoding="utf-8")
    assert "% Sex at birth\n@attribute sex {male,female}\n% Body weight (kg)\n@attribute wt numeric\n" in text


def test_a_sas_catalogue_is_no_table_and_a_damaged_one_is_refused(coded, tmp_path):
    (path := tmp_path / "formats.sas7bcat").write_bytes(bytes(12) + b"\xc2\xea\x81\x63" + bytes(400))
    with pytest.raises(wb.WorkbenchError, match="Give it as a table's codebook"):
        wb.load(path)
    with pytest.raises(wb.WorkbenchError, match=r"cannot be read as a file of SAS \((Invalid|Unable)"):
        wb.load(coded, codebook=path)


def test_inspect_prints_and_saves_the_codebook(cli, coded_csv, book, tmp_path):
    edit = ("--codebook", book, "--describe", "wt unit=lb")
    status, out, _ = cli("inspect", coded_csv, *edit, "--save-codebook", tmp_path / "saved.csv")
    assert status == 0
    assert "Outcome: Treatment [surgery], with the classes conservative" in out
    assert "sex Sex at birth 1=male|2=female" in " ".join(out.split())
    assert wb.load(coded_csv, codebook=tmp_path / "saved.csv").codebook.entry("wt").unit == "lb"
    assert cli("inspect", coded_csv, *edit, "--save-codebook", book, "--overwrite")[0] == 2
