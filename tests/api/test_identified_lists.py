"""Lists of a map or of clusters say who each patient is. Charts and the projector's files never do."""

import pytest

import workbench as wb

NUMBERS = [f"{7351205 + 7 * at}" for at in range(160)]
CODES = [f"Zq{at}.{at % 7}0" for at in range(160)]
CHOICES = [{}, {"ignore": ["mrn", "ref"]}, {"keep": ["mrn", "ref"]}]


@pytest.fixture
def path(ward, tmp_path):
    ward.insert(0, "mrn", [f"0{number}" for number in NUMBERS])
    ward.insert(1, "ref", CODES)
    ward.to_csv(tmp_path / "ward.csv", index=False)
    return tmp_path / "ward.csv"


@pytest.mark.parametrize("choices", CHOICES)
def test_every_list_carries_the_identifiers_of_its_own_rows(path, choices):
    made = wb.map(path, "pca", filters="pulse > 70", **choices)
    clusters = wb.cluster(path, k=2, filters="pulse > 70", **choices).assignments()
    for table in (made.coordinates(), made.within((0, 9), (-9, 9)), made.neighbours(2), made.place(path), clusters):
        assert len(table) > 10
        assert table["mrn"].tolist() == [f"0{NUMBERS[row - 1]}" for row in table["row"]]
        assert table["ref"].tolist() == [CODES[row - 1] for row in table["row"]]


@pytest.mark.parametrize("choices", CHOICES)
def test_charts_profiles_and_projector_files_hold_no_identifier(path, choices):
    made = wb.map(path, "pca", **choices)
    texts = [made.chart(colour, placed=made.place(path)).to_json() for colour in (None, "mrn", "ref")]
    texts += [made.projector_files()["metadata.tsv"].decode(), made.loadings().to_csv()]
    texts += [wb.cluster(path, k=2, **choices).profiles().to_csv()]
    assert [each for each in (*NUMBERS, *CODES) for text in texts if each in text] == []


def test_the_weights_of_a_kept_identifier_do_not_name_it(path):
    weights = wb.inside(path, "logistic", keep="mrn").weights().table.to_csv()
    assert "mrn = " in weights and not any(number in weights for number in NUMBERS)
