"""Whether the folders that were taken for classes of images are one a patient, so that their names must not be kept."""

import re
from collections import Counter

import pandas as pd

from workbench.data.dataset import CLASS, Dataset
from workbench.data.target import ANSWERS, outcome_candidates
from workbench.errors import Question, Remedy, listing

CODE = "class-folders"
WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
CAPITAL_WITHIN = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
NUMBERED = re.compile(
    r"(?:^|[\W_])(?:patient|subject|person|participant|mrn)[\W_]*\d|[1-9]\d{4}|(?:19|20)\d\d[-._]\d\d[-._]\d\d",
    re.IGNORECASE,
)
# One such word among the folders speaks for all of them.
OF_A_CLASS = re.compile(
    r"(?:ab)?normal|(?:un)?healthy|benign|malignant|controls?|cases|positive|negative|not?|non.*|with(?:out)?|other|"
    r"class|grade|stage|type|group|mild|moderate|severe|cancer|tumou?r|disease|lesion|fracture|pneumonia|cells?|"
    r".{4,}(?:noma|coma|ioma|itis|osis|pathy|cyte|blast|plasia)"
)
MANY_FOLDERS, FEW_IMAGES = 5, 20


def has_folders_of_people(dataset: Dataset) -> bool:
    imaging = dataset.source.images
    if not (imaging and imaging.file and CLASS in dataset.frame and dataset.codebook.entry(CLASS).role == "outcome"):
        return False
    return are_people(dataset.frame[CLASS].value_counts())


def are_people(images: pd.Series) -> bool:
    """`images` counts each folder's, by its name. Classes share words, as lung_aca and lung_scc do, and are larger."""
    names = [str(name) for name in images.index]
    if 2 * sum(bool(NUMBERED.search(name)) for name in names) > len(names):
        return True
    words = [WORD.findall(CAPITAL_WITHIN.sub(" ", name).casefold()) for name in names]
    if any(OF_A_CLASS.fullmatch(word) for each in words for word in each):
        return False
    is_scattered = len(names) >= MANY_FOLDERS and images.median() < FEW_IMAGES
    uses = Counter(word for each in words for word in set(each))
    named = [each for each in words if len(each) >= (1 if is_scattered else 2) and max(map(len, each)) > 2]
    own = [each for each in named if max(uses[word] for word in each) <= max(1, len(names) // 2)]
    return 2 * len(own) > len(names)


def doubt_folders(dataset: Dataset) -> Question | None:
    """For when those folders are to be the outcome."""
    if not has_folders_of_people(dataset):
        return None
    offered = outcome_candidates(dataset, {CLASS})[:ANSWERS]
    advice = f"choose another outcome (--target), such as {listing(offered, last='or')}."
    if not offered:
        advice = "put each patient's folder inside a folder for its class, or add a table of file names and outcomes."
    return Question(
        f"The {dataset.frame[CLASS].nunique():,} folders of {dataset.source.name} look like one a patient. Taken for "
        f"classes, their names would be in every report and model. If they are patients, {advice} "
        f"If they are classes, use --accept {CODE}.",
        [*(Remedy(f"Predict {name}", target=name) for name in offered), Remedy("They are classes", accept=(CODE,))],
    )
