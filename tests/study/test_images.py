import io
import json
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import workbench as wb
from tests.pictures import blobs, class_folders, encoded, two_classes, write, zip_of
from workbench.api.tables import with_test
from workbench.api.training import first_to_save, saveable_learners
from workbench.data.images import limits
from workbench.study import planning
from workbench.study.planning import plan_for

QUICK = "logistic penalty=1"


def codes(findings):
    return {each.code: each.level for each in findings}


def stays_whole(plan, key):
    """Whether the rows that share a key are tested in one fold."""
    fold = np.empty(len(key), int)
    for each in plan.folds:
        fold[each.test] = each.number
    return (pd.Series(fold).groupby(np.asarray(key)).nunique() == 1).all()


def test_pixels_are_never_left_out_or_doubted_and_stay_bytes(tmp_path):
    images, labels = two_classes(60)
    images[:, 0, :3] = np.column_stack([np.zeros(60), np.arange(60), 255 * (labels == "ill")])
    plan = plan_for(
        wb.load(write(tmp_path, {f"{labels[at]}/{at}.png": images[at] for at in range(60)})), learners=QUICK
    )
    assert (len(plan.cohort.sample.predictors.columns), plan.cohort.findings) == (256, ())
    assert plan.training(plan.folds[0]).predictors.held.dtype == np.uint8
    assert "values" not in vars(plan.cohort.sample.predictors)
    assert plan.study.design == "kfold folds=5 repeats=1"


def test_a_table_of_pixels_is_audited_as_images_and_its_first_column_may_be_the_outcome():
    images, labels = two_classes(60, 8)
    table = pd.DataFrame(images.reshape(60, -1).astype(int)).add_prefix("pixel").assign(pixel0=0)
    table.insert(0, "label", labels)
    summary = wb.inspect(table).summary()
    assert (summary["target"], summary["findings"], len(summary["columns"])) == ("label", [], 1)
    assert summary["images"] == {"height": 8, "width": 8, "channels": 1}


def test_a_patients_images_stay_in_one_fold_unless_the_guess_is_refused(tmp_path):
    folder = class_folders(tmp_path, 60, name=lambda at: f"mrn{at // 6}_{at}.png")
    plan = plan_for(wb.load(folder), learners=QUICK)
    assert stays_whole(plan, plan.cohort.dataset.frame["file"].str.extract(r"mrn(\d+)")[0])
    assert "10 patients, judging by the names of their files or folders" in plan.cohort.findings[-1].text
    assert wb.inspect(folder, accept="patients").summary()["patients"] == 60


def test_copies_stay_in_one_fold_and_a_copy_in_another_class_is_told(tmp_path):
    images, labels = two_classes(60, 32)
    labels[0] = "ill"
    copies = {f"{labels[at]}/copy {at:03}.jpg": Image.fromarray(images[at]).resize((90, 90)) for at in range(20)}
    write(class_folders(tmp_path, 60, 32), {name: encoded(each, "JPEG") for name, each in copies.items()})
    plan = plan_for(wb.load(tmp_path), learners=QUICK)
    assert stays_whole(plan, plan.cohort.dataset.frame["file"].str[-7:-4])
    assert plan.cohort.sample.groups.max() == 59
    assert codes(plan.cohort.findings) == {"copies-differ": "warning", "copies": "acted", "images": "note"}


def test_a_given_split_is_kept_and_what_it_shares_is_not_trained_on(tmp_path):
    class_folders(tmp_path / "train", 40)
    class_folders(tmp_path / "val", 10, seed=1)
    class_folders(tmp_path / "test", 20, seed=2)
    shutil.copy(tmp_path / "test/ill/001.png", tmp_path / "train/ill/again.png")
    result = wb.compare(tmp_path, learners=QUICK).result
    [fold] = result.held_out.folds
    assert (fold.train_rows, sorted(result.held_out.row)) == (50, list(range(1, 21)))
    assert [each.rows for each in result.exclusions] == [1]
    assert codes(result.findings)["given-split"] == "acted"
    assert len(plan_for(wb.load(tmp_path), learners=QUICK, design="kfold").folds) == 5


def test_a_test_folder_is_scaled_as_training_was_and_checked_against_it(tmp_path):
    class_folders(tmp_path / "train", 40, name="P{0}_a.png".format)
    class_folders(tmp_path / "test", 20, 50, seed=1, name=lambda at: f"P{at + 37}_b.png")
    write(tmp_path / "test", {"ill/x.png": np.dstack([two_classes(40)[0][1].repeat(2, 0).repeat(2, 1)] * 3)})
    plan = plan_for(*with_test(tmp_path / "train", tmp_path / "test"), learners=QUICK)
    found = {each.code: each for each in plan.scored.findings if each.level == "inflates"}
    assert "holds 3 of the 20 test patients" in found["test-patients"].seen
    assert found["test-rows"].seen.startswith("1 of the test file's 21 images")
    with pytest.raises(wb.WorkbenchError, match=r"opened as grey images of 32 × 32 .* image_size='16x16'"):
        wb.compare(tmp_path / "train", test=wb.load(tmp_path / "test"), learners=QUICK)


def test_new_images_are_scored_alike_alone_or_together_and_odd_ones_are_flagged(tmp_path):
    images, labels = two_classes(60)
    deep = images.astype(np.uint16) * 12
    write(tmp_path / "train", {f"{labels[at]}/{at}.png": deep[at] for at in range(50)})
    model = wb.open_model(wb.train(tmp_path / "train", QUICK).to_bytes())
    write(tmp_path / "new", {**{f"{at}.png": deep[at] for at in range(50, 60)}, "dark.png": deep[0] // 9, "z.png": b""})
    table = model.score(tmp_path / "new", reading=wb.Reading(damaged_images="leave-out")).table.set_index("file")
    assert table["predicted"].tolist()[:10] == labels[50:].tolist()
    assert model.predict(tmp_path / "new/51.png")["p_ill"][0] == pytest.approx(table["p_ill"]["51.png"])
    assert "far darker" in table["flags"]["dark.png"]
    assert (table["flags"]["z.png"], set(table["flags"][:10])) == ("it has no image, so there is no prediction", {""})
    with pytest.raises(wb.WorkbenchError, match="has no images, and grey images of 16 × 16 pixels are needed"):
        model.predict(pd.DataFrame({"age": [50]}))


def test_a_study_finds_its_folder_again_and_knows_when_it_has_changed(tmp_path, cli):
    folder = class_folders(tmp_path / "old" / "xrays")
    assert cli("compare", folder, "--learner", QUICK, "--image-size", 8, "--save", tmp_path / "old/s.wbstudy")[0] == 0
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert cli("run", moved / "s.wbstudy")[0] == 0
    assert cli("run", moved / "s.wbstudy", "--data", zip_of(moved / "xrays"))[0] == 0
    write(moved / "xrays", {"ill/001.png": blobs(1, seed=9)[0]})
    assert "xrays has changed since" in cli("run", moved / "s.wbstudy")[2]


def test_images_that_are_put_beside_a_studied_table_do_not_change_it(tmp_path, cli):
    images, labels = two_classes(40)
    names = [f"{at}.png" for at in range(40)]
    pd.DataFrame({"xray": names, "crp": images[:, 5, 5], "dx": labels}).to_csv(tmp_path / "ward.csv", index=False)
    wb.compare(tmp_path / "ward.csv", learners=QUICK, repeats=1).save(tmp_path / "s.wbstudy")
    write(tmp_path, dict(zip(names, images, strict=True)))
    assert cli("run", tmp_path / "s.wbstudy")[0] == 0


def everything_in(content):
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return b"".join(everything_in(archive.read(name)) for name in archive.namelist())


def test_nothing_that_is_saved_names_a_file_or_lists_pixels(tmp_path, cli):
    folder = class_folders(tmp_path / "xrays", 60, name=lambda at: f"Secret {at // 4}/Secret_{at}.png")
    other = class_folders(tmp_path / "other", 40, seed=1, name=lambda at: f"Secret {at // 4 + 50}/{at}.png")
    comparison = wb.compare(folder, learners=[QUICK, "knn k=3"], filters="file != ill/Secret 0/Secret_1.png")
    model = wb.train(folder, QUICK)
    comparison.save(tmp_path / "s.wbstudy")
    comparison.report(tmp_path / "r.html")
    comparison.report(tmp_path / "r.xlsx")
    model.report(tmp_path / "m.html")
    wb.validate(model, other).report(tmp_path / "v.html")
    reports = [everything_in((tmp_path / name).read_bytes()) for name in ("r.html", "r.xlsx", "m.html", "v.html")]
    for content in (*reports, everything_in(model.to_bytes()), everything_in((tmp_path / "s.wbstudy").read_bytes())):
        assert b"secret" not in content.lower()
    for content in reports:
        assert b"pixel_" not in content
        assert "rey images of 16 × 16 pixels".encode() in content.replace(b"&#215;", "×".encode())
    assert "Secret" not in json.dumps(json.loads(cli("inspect", folder, "--json")[1]))
    with pytest.raises(wb.WorkbenchError, match="keeps single training images"):
        wb.train(folder, "knn k=3")


def test_a_test_folders_classes_are_the_training_tables_outcome(tmp_path):
    images, labels = two_classes(40)
    names = [f"scan{at}.png" for at in range(40)]
    write(tmp_path / "train", dict(zip(names, images, strict=True)))
    pd.DataFrame({"xray": names, "dx": labels}).to_csv(tmp_path / "train/labels.csv", index=False)
    plan = plan_for(*with_test(tmp_path / "train", class_folders(tmp_path / "test", 6, seed=1)), learners=QUICK)
    assert plan.scored.sample.y.tolist() == [0, 0, 0, 1, 1, 1]


def test_converted_images_are_a_table_of_pixels_though_their_files_lie_beside_it(tmp_path):
    wb.convert(class_folders(tmp_path / "xrays"), tmp_path / "xrays.csv")
    seen = wb.inspect(tmp_path / "xrays.csv")
    assert (seen.pixels.shape, seen.cohort.dataset.source.images) == ((16, 16, 1), None)


def test_many_images_go_only_to_learners_that_can_hold_them(tmp_path, monkeypatch):
    dataset = wb.load(class_folders(tmp_path))
    monkeypatch.setattr(planning, "has_torch", lambda: True)
    assert planning.for_images(dataset, ("svm", "majority")) == ("cnn", "svm", "majority")
    monkeypatch.setattr(planning, "USUAL_VALUES", 1000)
    assert planning.for_images(dataset, ("svm", "majority")) == ("cnn", "majority")
    monkeypatch.setattr(limits, "MAX_AS_NUMBERS", 1000)
    with pytest.raises(wb.WorkbenchError, match="at most 1,000 pixel values, and these images have 10,240"):
        plan_for(dataset, learners="svm")


def test_images_that_the_table_does_not_name_are_counted(tmp_path):
    folder = write(class_folders(tmp_path / "xrays"), {"ill/001_mask.png": blobs(1)[0]})
    pd.DataFrame({"file": [f"{at:03}.png" for at in range(37)], "age": 50}).to_csv(folder / "ages.csv", index=False)
    for opened, level in ((folder, "warning"), (folder / "ages.csv", "note")):
        (found,) = (each for each in wb.inspect(opened).cohort.findings if each.code == "unlisted-images")
        assert (found.level, found.seen) == (level, "No row of the table names 3 of the 40 images beside it.")


def test_grey_images_among_coloured_ones_are_warned_of(tmp_path):
    folder = class_folders(tmp_path)
    for file in folder.glob("ill/*"):
        Image.fromarray(np.asarray(Image.open(file))[..., None] // np.uint8([1, 2, 2])).save(file)
    assert codes(wb.load(folder).findings)["image-colour"] == "warning"
    assert codes(wb.load(folder, image_colour="grey").findings)["image-colour"] == "acted"
    assert "image-colour" not in codes(wb.load(folder / "ill").findings)


def test_no_view_lists_every_pixel(tmp_path, cli):
    folder = class_folders(tmp_path / "xrays", side=8)
    wb.convert(folder, tmp_path / "pixels.csv")
    quick = ("--learner", QUICK, "--folds", "2", "--repeats", "1", "--view")
    for view in ("importance", "dependence predictor=pixel_1_1"):
        assert "one pixel says nothing of an image" in " ".join(cli("compare", folder, *quick, view)[2].split())
    printed = cli("compare", tmp_path / "pixels.csv", *quick, "importance")[1]
    assert printed.count("pixel_") == 20 and "The first 20 of 64 are listed." in printed


def test_the_network_is_offered_for_saving_before_a_learner_that_would_hold_images(tmp_path):
    pytest.importorskip("torch")
    result = wb.compare(class_folders(tmp_path), learners=["svm", "cnn epochs=1 learning_rate=0.00001"], folds=2).result
    assert saveable_learners(result)[0] == "svm" and first_to_save(result).startswith("cnn")
