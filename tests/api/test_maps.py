import io
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from pypdf import PdfReader
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb
from workbench import WorkbenchError


def parted(coordinates, outcome):
    """How often a patient's nearest neighbours on the map have the patient's outcome."""
    points, labels = coordinates[["x", "y"]].to_numpy(), np.asarray(outcome)[coordinates.row - 1]
    return np.mean(KNeighborsClassifier().fit(points, labels).predict(None) == labels)


@pytest.fixture
def noise():
    rng = np.random.default_rng(1)
    return pd.DataFrame(rng.normal(size=(200, 1_500))).add_prefix("gene").assign(outcome=["ill", "well"] * 100)


def test_rows_without_an_outcome_stay_on_the_map_and_filtered_rows_do_not(ward):
    ward.loc[:19, "outcome"] = None
    made = wb.map(ward, "pca", filters="pulse > 70")
    assert made.coordinates().row.tolist() == (ward.index[ward.pulse > 70] + 1).tolist()
    assert list(made.coordinates()) == ["row", "x", "y"]


def test_the_outcome_and_identifiers_play_no_part_in_a_plain_map(ward):
    other = ward.assign(outcome=ward.outcome.to_numpy()[::-1], patient_id=np.arange(160) + 1_000)
    pd.testing.assert_frame_equal(wb.map(ward).coordinates(), wb.map(other).coordinates().drop(columns="patient_id"))


def test_a_table_with_no_usable_outcome_is_mapped_whole(ward):
    made = wb.map(ward.drop(columns="outcome").assign(note=[f"seen on round {n}" for n in range(160)]), "pca")
    assert made.vectors.outcome is None
    assert made.vectors.predictors.names == ["pulse", "temperature", "unit"]


def test_one_class_can_be_mapped_alone(ward):
    made = wb.map(ward, "pca", target="outcome", positive="ill", filters="outcome = ill")
    assert len(made.coordinates()) == (ward.outcome == "ill").sum()
    assert "outcome" not in made.vectors.predictors.names


def test_the_last_column_is_a_predictor_when_there_is_said_to_be_no_outcome(ward):
    assert wb.map(ward, "pca", outcome=False).vectors.predictors.names == list(ward)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"method": "isomap"}, "no map called 'isomap'"),
        ({"method": ""}, "no map called"),
        ({"dimensions": 4}, "dimensions is '4'"),
        ({"target": "outcom"}, "Did you mean 'outcome'"),
        ({"positive": "sick"}, "no class of outcome called 'sick'"),
        ({"ignore": "pluse"}, "Did you mean 'pulse'"),
        ({"ignore": "pluse", "outcome": False}, "unit and outcome.$"),
        ({"filters": "pulse > 1000"}, "No row"),
        ({"learners": ["svm"]}, "no option called 'learners'"),
        ({"network": "svm"}, "no hidden layer to map"),
        ({"network": "mlp", "layer": 2}, "no hidden layer 2"),
        ({"layer": 1}, "belongs to a network"),
        ({"hold_out": 100}, "between 0 and 100"),
        ({"method": "umap supervision=1", "outcome": False}, "need an outcome"),
    ],
)
def test_mistakes_are_named(ward, choices, message):
    with pytest.raises(WorkbenchError, match=message):
        wb.map(ward, **choices)


@pytest.mark.parametrize(
    "choices",
    [
        {"method": "pca", "steps": "select k=50"},
        {"method": "tsne supervision=1"},
        {"method": "umap supervision=1"},
        {"method": "pca", "network": "mlp hidden=8 epochs=30"},
    ],
)
def test_whatever_saw_the_outcome_shows_only_held_out_patients_and_so_finds_nothing_in_noise(noise, choices):
    made = wb.map(noise, **choices)
    everyone = made.coordinates(training=True)
    assert made.coordinates().part.tolist() == ["held out"] * 60
    assert parted(made.coordinates(), noise.outcome) < 0.68
    assert parted(everyone[everyone.part == "training"], noise.outcome) > 0.85
    assert len(made.within((-1e9, 1e9), (-1e9, 1e9))) == made.projector_files()["vectors.tsv"].count(b"\n") == 60


def test_a_patients_rows_are_held_out_together(ward):
    ward["visitor"] = np.arange(160) // 4
    table = wb.map(ward, "umap supervision=0.5", group="visitor").coordinates(training=True)
    assert (table.groupby(ward.visitor).part.nunique() == 1).all()


def test_a_hidden_layer_has_as_many_columns_as_units(ward):
    made = wb.map(ward, "pca", network="mlp hidden=6,4 activation=tanh", layer=1)
    assert sorted(made.loadings().predictor) == [f"unit {n}" for n in range(1, 7)]


def test_new_patients_are_matched_by_name_and_placed_where_their_twins_are(ward):
    made = wb.map(ward, "pca", dimensions=3)
    placed = made.place(ward[["unit", "temperature", "pulse"]].head(5))
    pd.testing.assert_frame_equal(placed.drop(columns="flags"), made.coordinates().head(5))


def test_neighbours_start_with_the_patient_even_among_copies():
    table = pd.DataFrame({"row": [5.0, 5, 1, 6, 9, 20], "outcome": list("ababab")})
    near = wb.map(table, "pca", keep="row").neighbours(2, 3)
    assert near.row.tolist() == [2, 1, 4, 3]
    assert near["row (in the file)"].tolist() == ["5", "5", "6", "1"]


def test_a_region_lists_the_patients_inside_it(ward):
    made = wb.map(ward, "pca")
    rows = made.coordinates().query("0 <= x <= 1 and y >= 0").row
    assert made.within((1, 0), (0, 99)).pulse.tolist() == ward.pulse[rows - 1].tolist()


def test_risks_and_errors_are_the_comparisons_held_out_ones(ward):
    comparison, made = wb.compare(ward, learners="logistic", folds=3, repeats=2), wb.map(ward, "pca")
    risk = comparison.predictions().groupby("row").p_ill.mean()
    assert made.predictions(comparison).to_dict() == pytest.approx(risk.to_dict())
    assert made.errors(comparison).tolist() == pytest.approx(abs((ward.outcome == "ill") - risk.to_numpy()).tolist())
    with pytest.raises(WorkbenchError, match="another table"):
        wb.map(ward.iloc[::-1], "pca").predictions(comparison)


def test_the_projector_gets_vectors_and_labels_but_no_identifiers(ward, tmp_path):
    wb.map(ward.assign(patient_id=np.arange(160) + 1_000), "pca").save_projector(tmp_path / "out.zip")
    with zipfile.ZipFile(tmp_path / "out.zip") as archive:
        labels = pd.read_csv(io.BytesIO(archive.read("metadata.tsv")), sep="\t")
        assert len(np.loadtxt(io.BytesIO(archive.read("vectors.tsv")))) == 160
    assert set(labels) == {"row", *ward}
    assert labels.pulse.tolist() == ward.pulse.tolist()


def test_a_map_can_pass_between_the_apps_processes(ward):
    made = wb.map(ward, "umap", network="mlp")
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(made)).place(ward), made.place(ward))


def test_too_many_rows_are_refused_before_they_are_encoded(monkeypatch, ward):
    monkeypatch.setattr("workbench.maps.tsne.Tsne.most_rows", 10)
    monkeypatch.setattr("workbench.study.vectors.fit_encoding", None)
    with pytest.raises(WorkbenchError, match="takes up to 10 rows"):
        wb.map(ward, "tsne")


def test_a_letter_that_no_font_has_is_told_of_and_spelled_out(monkeypatch, tmp_path, ward):
    monkeypatch.setattr("workbench.charts.glyphs.missing_from_picture", lambda svg: frozenset("\U00017000"))
    flat = wb.map(ward.assign(site=np.resize(["north", "south\U00017000"], len(ward))), "pca", target="site")
    assert [finding.code for finding in flat.save_chart(tmp_path / "map.pdf")] == ["missing-font"]
    assert "<U+17000>" in PdfReader(tmp_path / "map.pdf").pages[0].extract_text()
