"""A convolutional network through the verbs and the commands, and maps of saved networks."""

import base64
import io
import subprocess
import sys
import threading
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

import workbench as wb
from tests.scans import SPOT, scans, spotted
from workbench.data.pixels import Pixels
from workbench.errors import WorkbenchError

CNN = "cnn filters=8 dense=16 epochs=12"
QUICK = {"folds": 2, "repeats": 1}
TABLE, _ = scans(160)
NEW, CORNERS = scans(40, seed=1)


@pytest.fixture(scope="module")
def comparison(torch):
    return wb.compare(TABLE, learners=[CNN, "perceptron"], jobs=2, **QUICK)


@pytest.fixture(scope="module")
def saved(comparison, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "cnn.wbmodel"
    wb.train_from(comparison.result, TABLE, CNN).save(path)
    return path


@pytest.fixture
def new_csv(tmp_path):
    NEW.to_csv(tmp_path / "new.csv", index=False)
    return tmp_path / "new.csv"


def pictures_in(chart):
    rows = [row for data in chart.to_dict()["datasets"].values() for row in data if "image" in row]
    return [np.asarray(Image.open(io.BytesIO(base64.b64decode(row["image"].partition(",")[2])))) for row in rows]


def purity(places, classes):
    return cross_val_score(KNeighborsClassifier(3), places[["x", "y"]], classes[places["row"] - 1], cv=3).mean()


def test_it_beats_a_straight_boundary_whatever_the_jobs(comparison):
    auc = comparison.scores().query("measure == 'auc'").set_index("learner")["value"]
    assert auc[CNN] > 0.97 and auc[CNN] >= auc["perceptron"]
    alone = wb.compare(TABLE, learners=CNN, jobs=1, **QUICK)
    np.testing.assert_array_equal(alone.result.run(CNN).values, comparison.result.run(CNN).values)
    assert "PyTorch" not in wb.compare(scans(40)[0], learners=["logistic"], folds=2, repeats=1).result.versions
    assert "PyTorch" in comparison.result.versions and "convolutional network saw the pixels" in comparison.methods()


def test_no_report_or_study_holds_an_image(comparison, saved):
    comparison.in_cell(CNN, "yes", "yes").chart  # noqa: B018
    for page in (comparison.report_bytes(".html"), wb.open_model(saved).report_bytes(".html")):
        assert b"data:image/png" not in page and b"data:image/jpeg" not in page and b"<image" not in page
    with pytest.raises(WorkbenchError, match="never reported"):
        comparison.add_to_report("cell", learner=CNN, actual="yes", called="yes")
    assert wb.open_study(comparison.study_bytes()).in_cell(CNN, "yes", "yes").draw is None


def test_a_cell_shows_its_own_images_and_no_column_of_pixels(comparison):
    cell = comparison.in_cell(CNN, "yes", "yes")
    assert list(cell.table) == ["row", "risk", "lesion"] and "first 48 images" in cell.reading
    drawn = pictures_in(cell.chart)
    assert len(drawn) == 48
    for picture, row in zip(drawn, cell.table["row"], strict=False):
        zoom = len(picture) // 12
        assert np.corrcoef(picture[::zoom, ::zoom].ravel(), TABLE.iloc[row - 1, :-1].astype(float))[0, 1] < -0.999


def test_a_saved_network_scores_new_images(saved):
    model = wb.open_model(saved)
    assert (model.predict(NEW.drop(columns="lesion"))["predicted"] == NEW["lesion"]).mean() > 0.9
    assert not model.holds_patients and all(n.endswith((".json", ".npy")) for n in zipfile.ZipFile(saved).namelist())


def test_the_patch_that_drove_a_score_covers_the_spot(saved):
    rows = np.arange(2, 22, 2)
    shown = wb.open_model(saved).highlights(NEW, rows.tolist())
    table = shown.table
    assert (table["explains"] == "yes").all() and (table["without"] < table["prediction"]).all()
    assert (np.abs(table[["top", "left"]].to_numpy() - 1 - CORNERS[rows - 1]) < SPOT).all()
    for picture, (top, left) in zip(pictures_in(shown.chart)[10:], CORNERS[rows - 1], strict=True):
        red, _, blue = picture[(top + 1) * len(picture) // 12, (left + 1) * len(picture) // 12].astype(int)
        assert red > blue + 50
    with pytest.raises(WorkbenchError, match="no image 41"):
        wb.open_model(saved).highlights(NEW, [41])


def test_a_patch_moves_a_weighted_sum_by_what_it_hid():
    from workbench.data.sample import Column, Predictors
    from workbench.explain.occlusion import occlusion

    pixels, image = Pixels.of_shape(4, 4, 3), np.full((4, 4, 3), 2.0)
    image[1, 2, 1] = 9
    row = Predictors(image.reshape(1, -1)[:, ::-1], tuple(map(Column, pixels.columns[::-1])))
    found = occlusion(lambda some: 3 * some.values[:, [row.names.index("pixel_2_3_g")]], row, pixels, 0)
    assert (found.patch, found.without) == ((2, 3, 2, 3), 6) and found.heat[1, 2] == found.heat.sum() == 21


def test_inside_has_the_loss_and_the_highlights(comparison):
    opened = wb.inside_from(comparison.result, TABLE, CNN)
    assert opened.views == ["highlights", "loss"] and len(opened.loss().table) == 12
    assert TABLE["lesion"][opened.highlights().table["row"] - 1].value_counts().tolist() == [6, 6]
    assert opened.highlights([4, 1], "no").table[["row", "explains"]].to_numpy().tolist() == [[4, "no"], [1, "no"]]
    with pytest.raises(WorkbenchError, match="Row 999 is not among"):
        opened.highlights([999])


def test_the_map_of_colour_images_is_of_those_held_out(torch):
    table, _ = scans(160, (12, 12, 3))
    made = wb.map(table, "pca", network=CNN, dimensions=3)
    places = made.coordinates()
    assert len(places) == 48 and set(places["part"]) == {"held out"} and purity(places, table["lesion"]) > 0.9
    files = made.projector_files()
    sheet = np.asarray(Image.open(io.BytesIO(files["sprite.png"])))
    assert sheet.shape == (84, 84, 3) and len(files["vectors.tsv"].splitlines()[0].split()) == 16
    first = made.vectors.images(places["row"].to_numpy())
    assert np.array_equal(sheet[:12, 12:24], first[1])
    [mesh] = [trace for trace in made.chart(thumbnails=True).data if trace.type == "mesh3d"]
    assert len(mesh.vertexcolor) == len(mesh.x) > max(mesh.k) and made.chart().data[-1].type != "mesh3d"


def test_a_saved_network_maps_new_images_with_or_without_their_classes(saved):
    made, blind = wb.map(NEW, "pca", network=saved), wb.map(NEW.drop(columns="lesion"), "pca", network=saved)
    assert len(made.coordinates()) == 40 and purity(made.coordinates(), NEW["lesion"]) > 0.9
    assert made.vectors.outcome.name == "lesion" and blind.vectors.outcome is None and not made.vectors.flattering
    pd.testing.assert_frame_equal(blind.coordinates(), made.coordinates())
    np.testing.assert_allclose(made.place(NEW[:3])[["x", "y"]], made.coordinates()[["x", "y"]][:3], atol=1e-4)


def test_a_saved_perceptron_is_mapped_by_its_own_weights(ward):
    model = wb.train(ward[:120], "mlp hidden=5,3", **QUICK)
    made, fitted = wb.map(ward[120:], "pca", network=model.to_bytes(), layer=1), model.trained.model
    x = fitted.transform.apply(model.trained.reference.read(wb.load(ward[120:])).matched.predictors).values
    net = fitted.model.nets[0]
    np.testing.assert_allclose(made.vectors.encoded.values, np.maximum(x @ net.weights[0] + net.biases[0], 0))
    assert "saved model 'mlp hidden=5,3'" in made.methods() and not made.vectors.flattering
    assert len(wb.cluster(ward[120:], k=2, network=model).assignments()) == 40
    for seen in (ward[:120], ward):
        made = wb.map(seen, "pca", network=model)
        assert made.findings[0].level == "inflates" and "was trained on rows of this table" in made.summary()
        assert "trained on these rows" in made.chart().title.text
    for mistake, words in (({"layer": 3}, "has 2"), ({"steps": "impute"}, "its own steps")):
        with pytest.raises(WorkbenchError, match=words):
            wb.map(ward, network=model, **mistake)
    with pytest.raises(WorkbenchError, match="no hidden layer to map"):
        wb.map(ward, network=wb.train(ward, "logistic", **QUICK))


def test_the_commands_draw_a_cell_highlights_and_a_saved_map(cli, saved, new_csv, tmp_path):
    cell, lit, flat, out = (tmp_path / name for name in ("cell.svg", "lit.png", "map.svg", "out.csv"))
    view = ["--view", "cell learner=majority actual=yes called=no", "--cell-images", cell]
    assert cli("compare", new_csv, "--learner", "majority", "--folds", 2, "--repeats", 1, *view)[0] == 0
    assert cell.read_text().count("<image") == 20
    assert cli("predict", saved, new_csv, "--out", out, "--highlights", lit, "--highlight-row", 2)[0] == 0
    assert Image.open(lit).width > 300
    assert cli("map", new_csv, "--network", saved, "--method", "pca", "--chart", flat)[0] == 0
    assert "<image" in flat.read_text()
    status, _, said = cli("compare", new_csv, "--cell-images", tmp_path / "other.png")
    assert status == 2 and "draws one cell" in said


def test_a_single_long_fit_shows_its_progress(torch, monkeypatch):
    from workbench.learners.solvers import cycles

    seen, heard, tell = [], threading.Event(), cycles.tell

    def watch(now):
        seen.append(now.done + now.under_way)
        heard.set()

    monkeypatch.setattr(cycles, "tell", lambda share: (tell(share), heard.wait(120)))
    wb.compare(NEW, learners=CNN, design="split", watch=watch)
    assert 0 < seen[0] < seen[-1] == 1 and seen == sorted(seen)
    stages = []
    wb.map(NEW, "pca", network=CNN, watch=lambda now: stages.append(now.stage))
    assert stages.count("Training the network") == 12


def test_a_saved_network_passes_over_damaged_files_and_needs_no_classes(torch, tmp_path):
    for folder, count in (("known", 60), ("new", 8)):
        for number, image in enumerate(spotted(count, seed=count)[0]):
            (place := tmp_path / folder / ("ab"[number % 2] if folder == "known" else "")).mkdir(
                parents=True, exist_ok=True
            )
            Image.fromarray(image[..., 0]).resize((count, count)).save(place / f"{number}.png")
    (tmp_path / "new" / "0.png").write_bytes(b"not an image")
    model = wb.train(wb.load(tmp_path / "known", image_size="12"), CNN, design="split")
    new = model.opened(tmp_path / "new", wb.Reading(damaged_images="leave-out"))
    assert wb.map(new, "pca", network=model).coordinates()["row"].tolist() == [2, 3, 4, 5, 6, 7, 8]
    assert model.highlights(new).table["row"].tolist() == [2, 3, 4, 5, 6, 7, 8]
    known = wb.map(tmp_path / "known", "pca", network=model)
    assert known.vectors.flattering and set(known.neighbours(1)) == {"row", "distance", "file", "class"}


def test_an_event_by_a_horizon_is_learned(torch):
    rng = np.random.default_rng(0)
    days = rng.exponential(np.where(TABLE["lesion"] == "yes", 20, 400))
    table = pd.concat([TABLE.iloc[:, :-1], pd.DataFrame({"days": days.clip(1, 200), "died": days < 200})], axis=1)
    found = wb.compare(table, target="died", follow_up="days", horizon=60, learners=CNN, **QUICK)
    assert found.scores().query("measure == 'auc'")["value"].item() > 0.8


def test_a_table_without_images_is_told_so(ward):
    with pytest.raises(WorkbenchError, match="cnn learns from whole images"):
        wb.compare(ward, learners="cnn")


def test_without_pytorch_it_says_how_to_install_it(monkeypatch):
    from tests.store.write_samples import NETWORK

    monkeypatch.setitem(sys.modules, "torch", None)
    for call in (
        lambda: wb.compare(NEW, learners="cnn"),
        lambda: wb.map(NEW, network="cnn"),
        lambda: wb.open_model(NETWORK),
    ):
        with pytest.raises(WorkbenchError, match=r'pip install "\.\[images\]"'):
            call()


def test_tables_never_import_pytorch(new_csv):
    script = (
        "import sys, workbench as wb, workbench.registry as names; names.LEARNERS.classes()\n"
        "wb.train(sys.argv[1], 'mlp epochs=1', folds=2, repeats=1)\n"
        "wb.map(sys.argv[1], 'pca', network='mlp epochs=1')\n"
        "sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, new_csv], check=True)
