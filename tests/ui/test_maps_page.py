import io
import json
import zipfile

import pandas as pd

import workbench as wb
from workbench.api.maps import PatientMap


def drawn(page_test, path):
    return page_test("maps", path).set("radio", "Method", "pca").press("Draw the map").finish()


def test_an_export_holds_only_the_selected_patients(page_test, ward_csv, monkeypatch):
    tab = drawn(page_test, ward_csv)
    everyone = pd.read_csv(io.BytesIO(tab.download("Coordinates (CSV)")))
    monkeypatch.setattr(PatientMap, "selected", lambda *_: ((0, 9), (9, -9)))
    rows = everyone["row"][everyone["x"] >= 0].tolist()
    assert 0 < len(rows) < 160 and pd.read_csv(io.BytesIO(tab.download("Coordinates (CSV)")))["row"].tolist() == rows
    archive = zipfile.ZipFile(io.BytesIO(tab.download("TensorBoard projector (ZIP)")))
    assert pd.read_csv(archive.open("metadata.tsv"), sep="\t")["row"].tolist() == rows
    assert b"Only the selected region" in tab.download("Picture (SVG)")


def test_a_patients_values_keep_all_their_digits(page_test, ward, tmp_path):
    ward.assign(jitter=(ward["pulse"] * 10 % 97 + 700).round() / 1e5, cells=1234567.5 + ward.index % 50).to_csv(
        path := tmp_path / "fine.csv", index=False
    )
    tab = drawn(page_test, path).set("text_input", "Find the neighbours of row", "1")
    formats = json.loads(tab.app.dataframe[0].proto.columns)
    assert formats["jitter"]["type_config"]["format"] % 0.00784 == "0.00784"
    assert "1234567.5" in tab.space.jobs["map"].result.chart().to_json()


def test_a_saved_networks_map_needs_its_file_and_says_when_it_flatters(page_test, ward_csv):
    tab = page_test("maps", ward_csv).set("radio", "Method", "pca")
    tab.set("selectbox", "Describe each patient by", "a saved model's hidden layer").press("Draw the map")
    assert "map" not in tab.space.jobs and tab.html("Choose the saved model")
    tab.space.choices["map:model"] = [("net.wbmodel", wb.train(ward_csv, "mlp", folds=2, repeats=1).to_bytes())]
    assert tab.run().press("Draw the map").finish().html("was trained on rows of this table")
