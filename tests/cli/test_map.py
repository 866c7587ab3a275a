import json

import pandas as pd
import pytest

import workbench as wb
from workbench.store.study_file import save_study


@pytest.mark.parametrize("method", ["pca", "tsne", "umap"])
def test_a_map_is_written_as_row_and_coordinates(cli, ward_csv, tmp_path, method):
    assert cli("map", ward_csv, "--method", method, "--dimensions", 3, "--out", tmp_path / "map.csv")[0] == 0
    table = pd.read_csv(tmp_path / "map.csv")
    assert list(table) == ["row", "x", "y", "z"]
    assert table.row.tolist() == list(range(1, 161))


def test_the_table_is_never_written_over(cli, ward_csv):
    before = ward_csv.read_bytes()
    status, _, error = cli("map", ward_csv, "--out", ward_csv)
    assert (status, ward_csv.read_bytes()) == (2, before)
    assert "input file" in error


@pytest.mark.parametrize(
    "words",
    [["--chart", "map.html"], ["--colour", "none"], ["--near", "999"], ["--learner", "svm"], ["--loadings", "x"]],
)
def test_a_mistake_writes_nothing(cli, ward_csv, tmp_path, monkeypatch, words):
    monkeypatch.chdir(tmp_path)
    assert cli("map", ward_csv, "--out", "map.csv", *words)[0] == 2
    assert list(tmp_path.iterdir()) == [ward_csv]


def test_a_saved_picture_is_coloured_by_a_saved_study_and_holds_no_values(cli, ward_csv, tmp_path):
    study, picture = tmp_path / "ward.wbstudy", tmp_path / "map.svg"
    save_study(wb.compare(ward_csv, learners="logistic", repeats=1).result, study)
    assert cli("map", ward_csv, "--method", "pca", "--risk", study, "--chart", picture)[0] == 0
    assert "Risk of 'ill'" in picture.read_text(encoding="utf-8")
    assert "pulse" not in picture.read_text(encoding="utf-8")


def test_new_patients_are_placed_and_the_projector_gets_a_folder(cli, ward, ward_csv, tmp_path):
    ward.head(3).to_csv(tmp_path / "new.csv", index=False)
    outputs = ["--out", tmp_path / "map.csv", "--projector", tmp_path / "board"]
    assert cli("map", ward_csv, "--method", "umap", "--place", tmp_path / "new.csv", *outputs)[0] == 0
    assert len(pd.read_csv(tmp_path / "map.csv")) == 3
    assert (tmp_path / "board" / "projector_config.pbtxt").exists()


def test_clusters_are_written_and_summed_up_as_json(cli, ward_csv, tmp_path):
    status, out, _ = cli(
        "cluster", ward_csv, "--method", "hierarchical", "--k", 4, "--json", "--out", tmp_path / "c.csv"
    )
    assert status == 0
    sizes = pd.read_csv(tmp_path / "c.csv").cluster.value_counts().tolist()
    assert [each["patients"] for each in json.loads(out)["sizes"]] == sizes
    assert len(sizes) == 4
