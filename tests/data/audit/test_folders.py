import pandas as pd
import pytest

import workbench as wb
from tests.pictures import blobs, class_folders, write
from workbench.data.audit.folders import are_people
from workbench.errors import Question

NAMES = [f"{letter}surname {letter}forename" for letter in "ABCDEF"]
QUICK = {"learners": "logistic penalty=1", "folds": 2}


@pytest.mark.parametrize(
    ("folders", "each"),
    [
        ("Doe John|Roe Jane", 300),
        ("DOE^JOHN|ROE^JANE|DOE^MARY|POE^RICHARD", 40),
        ("john_doe|jane_roe|Müller, J.", 40),
        ("JohnDoe|JaneRoe", 40),
        ("doe|roe|poe|o'moe|loe", 6),
        ("MRN 12|MRN 57", 40),
        ("H4471023|H5580112|H9912044", 40),
    ],
)
def test_folders_named_like_people_are_doubted(folders, each):
    assert are_people(pd.Series(each, folders.split("|")))


@pytest.mark.parametrize(
    ("folders", "each"),
    [
        ("benign|malignant", 3),
        ("COVID|Lung_Opacity|Normal|Viral Pneumonia", 10),
        ("colon_aca|colon_n|lung_aca|lung_n|lung_scc", 500),
        ("left eye|right eye", 40),
        ("akiec|bcc|bkl|df|mel|nv|vasc", 115),
        ("0|1|2|3|4|5|6|7|8|9", 4),
        ("pT0|pT1|pT2|pT3|pT4", 4),
        ("actinic keratosis|seborrheic wart", 40),
    ],
)
def test_classes_are_not(folders, each):
    assert not are_people(pd.Series(each, folders.split("|")))


@pytest.fixture
def people(tmp_path):
    return write(tmp_path / "scans", {f"{NAMES[at % 6]}/{at}.png": each for at, each in enumerate(blobs(36))})


def test_nothing_is_fitted_to_peoples_names_before_an_answer(people):
    for fit in (wb.compare, lambda folder: wb.train(folder, QUICK["learners"])):
        with pytest.raises(Question, match=r"6 folders of scans look like one a patient.*--accept class-folders"):
            fit(people)
    model = wb.train(people, QUICK["learners"], folds=2, accept="class-folders")
    assert list(model.trained.outcome.labels) == NAMES
    # New images, though there are as many of each class.
    others = write(people.with_name("new"), {f"{NAMES[at % 6]}/{at}.png": x for at, x in enumerate(blobs(36, seed=1))})
    assert "6 patients" not in str(wb.validate(model, others).result.findings)


def test_with_another_outcome_the_folders_are_patients_and_are_kept_nowhere(people, tmp_path):
    table = pd.DataFrame({"file": [f"{at}.png" for at in range(36)], "biopsy": ["no", "yes"] * 18})
    table.to_csv(people / "list.csv", index=False)
    with pytest.raises(Question) as asked:
        wb.compare(people)
    assert [answer.label for answer in asked.value.answers] == ["Predict biopsy", "They are classes"]
    cohort = wb.inspect(people, target="biopsy").cohort
    assert (cohort.roles["class"], len(set(cohort.sample.groups))) == ("patient", 6)
    wb.compare(people, target="biopsy", **QUICK).report(tmp_path / "r.html")
    assert "surname" not in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_the_usual_folders_are_not_asked_about(tmp_path):
    assert wb.inspect(class_folders(tmp_path)).cohort.question is None
