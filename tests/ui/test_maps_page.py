import io
import json
import zipfile

import pandas as pd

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
