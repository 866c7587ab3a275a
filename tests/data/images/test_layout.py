import pytest

from workbench.data.images.layout import Layout, without_masks

CLASSES = ("benign", "malignant")


def paths(pattern, patients=12, each=2):
    """`c` is the class, `p` the patient, `k` counts the patient's images and `n` all of them."""
    return [
        pattern.format(c=CLASSES[p % 2], p=p + 101, k=k, n=p * each + k, y=p % 2, side=("left", "right")[k % 2])
        for p in range(patients)
        for k in range(each)
    ]


@pytest.mark.parametrize(
    "pattern",
    [
        "{c}/person{p}_virus_{n}.jpeg",
        "export/images/{c}/NORMAL2-IM-0{p}-000{k}.jpeg",
        "{c}/{p}_{side}.png",
        "{c}/{y}_{p}_{k}.png",
        "{c}/P{p}V{k}.tif",
        "{c}/{p}/{k}.png",
        "{c}/SOB/slide_14-{p}/40X/{n}.png",
        "{p}/{c}/{n}.png",
    ],
)
def test_classes_and_patients_are_told_from_paths(pattern):
    layout = Layout.of(paths(pattern))
    assert layout.classes == [CLASSES[at // 2 % 2] for at in range(24)]
    assert layout.patients[::2] == layout.patients[1::2]
    assert len(set(layout.patients)) == 12


@pytest.mark.parametrize("pattern", ["{c}/{n}.png", "{c}/ISIC_00{n}.jpg", "{c}/{y}_{n}.png", "{c}/{c} ({n}).png"])
def test_a_running_number_is_no_patient(pattern):
    assert Layout.of(paths(pattern)).patients is None


def test_numbers_that_start_afresh_in_each_class_are_no_patients():
    layout = Layout.of([f"{digit}/{digit}_{at}_scan.png" for digit in range(10) for at in range(8)])
    assert (len(set(layout.classes)), layout.patients) == (10, None)


@pytest.mark.parametrize("pattern", ["top/{s}/{c}/1.png", "top/{s}/images/{c}/1.png", "{c}/{s}/1.png"])
def test_splits_are_no_classes(pattern):
    layout = Layout.of([pattern.format(s=s, c=c) for s in ("Training", "val", "test_set") for c in CLASSES])
    assert layout.splits == ["train", "train", "validation", "validation", "test", "test"]
    assert layout.classes == [*CLASSES] * 3


def test_a_loose_image_has_no_class_and_hides_no_others():
    assert Layout.of(["cover.png", "data/a/1.png", "data/b/2.png"]).classes == [None, "a", "b"]
    assert Layout.of(["ill/1.png", "ill/2.png"]).classes == ["ill", "ill"]


def test_stages_are_no_patients():
    assert len(set(Layout.of([f"pT{stage}/1.png" for stage in range(5)]).classes)) == 5


@pytest.mark.parametrize("pattern", ["patient_{p}/{k}.png", "P{p}/{k}.png", "4471{p}/{k}.png"])
def test_patients_folders_are_not_taken_for_classes(pattern):
    layout = Layout.of(paths(pattern))
    assert (layout.classes, len(set(layout.patients))) == (None, 12)


def test_a_mask_is_left_out_only_beside_its_image():
    kept = ["a/1.png", "a/images/2.png", "mask/1.png", "a/with_mask.png"]
    assert without_masks([*kept, "a/1_mask.png", "a/1_mask_1.png", "a/masks/2.png"]) == kept


def test_a_copy_is_its_originals_patients():
    patients = Layout.of([*paths("{c}/MRN{p}_{k}.png"), "benign/Copy of MRN101_0.png"]).patients
    assert patients[-1] == patients[0]
