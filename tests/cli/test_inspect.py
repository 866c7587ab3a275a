import json
import shlex


def test_inspect_prints_the_outcome_and_each_column_by_class(cli, ward, ward_csv):
    status, out, _ = cli("inspect", ward_csv)
    assert status == 0
    assert f"ill ({(ward['outcome'] == 'ill').sum()}, positive)" in out
    assert all(part in out for part in ("160 rows", "By outcome", "patterns of missing", "strongest predictors"))


def test_the_printed_remedy_works_when_pasted(cli, ward, ward_csv):
    ward.loc[:9, "pulse"] = 0
    ward.rename(columns={"pulse": "pulse at rest"}).to_csv(ward_csv, index=False)
    assert [each["code"] for each in json.loads(cli("inspect", ward_csv, "--json")[1])["findings"]] == [
        "zeros",
        "strongest",
    ]
    remedy = shlex.split(cli("inspect", ward_csv)[1].partition("as missing: ")[2].splitlines()[0])
    findings = json.loads(cli("inspect", ward_csv, "--json", *remedy)[1])["findings"]
    assert [each["code"] for each in findings] == ["strongest"]


def test_a_misspelt_target_is_a_users_mistake(cli, ward_csv):
    status, out, error = cli("inspect", ward_csv, "--target", "outcom")
    assert (status, out) == (2, "")
    assert "Did you mean 'outcome'" in error
