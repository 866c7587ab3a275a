import workbench as wb


def test_a_missing_example_says_how_to_get_it_and_then_opens(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "workbench examples ." in cli("inspect", "pima.arff")[2]
    assert "pima.arff" in cli("examples")[1] and not list(tmp_path.iterdir())
    assert [cli("examples", ".")[0], cli("examples", ".")[0], cli("inspect", "pima.arff")[0]] == [0, 0, 0]
    assert all((tmp_path / each.path.name).read_bytes() == each.path.read_bytes() for each in wb.examples())


def test_the_users_own_file_of_that_name_is_kept(cli, tmp_path):
    (tmp_path / "liver.arff").write_bytes(b"mine")
    assert cli("examples", tmp_path)[0] == 2
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"liver.arff": b"mine"}
