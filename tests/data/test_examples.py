import arff
import pytest

from tests.data.files.reading import values
from workbench import load
from workbench.data.examples import FOLDER, examples


def test_every_table_in_the_folder_is_offered():
    assert {example.path for example in examples()} == set(FOLDER.glob("*.arff"))


@pytest.mark.parametrize("example", examples(), ids=lambda example: example.path.name)
def test_an_example_opens_as_liac_arff_reads_it_and_carries_its_credit(example):
    text, dataset = example.path.read_text(encoding="utf-8"), load(example.path)
    assert [list(row) for row in zip(*values(dataset).values(), strict=True)] == arff.loads(text)["data"]
    assert dataset.findings == ()
    assert example.description.startswith(f"{len(dataset.frame):,} ")
    assert example.credit.endswith(").")
    assert "% Terms:" in text
