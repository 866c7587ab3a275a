import arff
import pytest


def test_a_csv_becomes_arff_and_its_mends_are_printed(cli, tmp_path):
    (tmp_path / "in.csv").write_text("crp;grade\n<5;1\n1,250;2\n", encoding="utf-8")
    status, out, _ = cli(
        "convert", tmp_path / "in.csv", tmp_path / "out.arff", "--decimal", ",", "--type", "grade=category"
    )
    written = arff.loads((tmp_path / "out.arff").read_text(encoding="utf-8"))
    assert (status, written["data"]) == (0, [[5, "1"], [1.25, "2"]])
    assert "below or above a limit" in out


@pytest.mark.parametrize(
    ("name", "said"),
    [("ward.csv", "it is the input file"), ("out.sav", ".arff, .csv and .xlsx"), ("no/out.csv", "no folder")],
)
def test_a_destination_that_cannot_work_is_refused(name, said, cli, ward_csv):
    status, _, error = cli("convert", ward_csv, ward_csv.parent / name)
    assert (status, said in error, list(ward_csv.parent.iterdir())) == (2, True, [ward_csv])
