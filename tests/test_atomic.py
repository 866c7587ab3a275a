import errno

import pytest

from tests.locks import held_open
from tests.rights import others_may_read
from workbench.atomic import replacing, write_bytes
from workbench.errors import WorkbenchError


def test_a_full_disk_leaves_the_old_file_and_no_draft(tmp_path):
    (tmp_path / "report.html").write_bytes(b"old")
    with pytest.raises(WorkbenchError, match="No space"), replacing(tmp_path / "report.html") as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"report.html": b"old"}


def test_an_input_is_never_replaced_under_another_spelling(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "ward.csv").write_bytes(b"patients")
    spelling = tmp_path / "sub" / ".." / "ward.csv"
    with pytest.raises(WorkbenchError, match="input"), replacing(spelling, [tmp_path / "ward.csv"]) as file:
        file.write(b"new")
    assert (tmp_path / "ward.csv").read_bytes() == b"patients"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(WorkbenchError, match=r"no folder .*nowhere"):
        write_bytes(tmp_path / "nowhere" / "out.csv", b"")


def test_only_its_owner_can_read_a_file_though_others_can_read_its_neighbour(tmp_path):
    (tmp_path / "plain.csv").write_bytes(b"patients")
    (tmp_path / "plain.csv").chmod(0o644)
    assert others_may_read(tmp_path / "plain.csv")
    write_bytes(tmp_path / "ours.csv", b"one\ntwo\r\n\x1a")
    assert not others_may_read(tmp_path / "ours.csv")
    assert (tmp_path / "ours.csv").read_bytes() == b"one\ntwo\r\n\x1a"


def test_a_file_that_stays_open_is_named_as_such_and_is_untouched(tmp_path):
    (path := tmp_path / "report.docx").write_bytes(b"old")
    with held_open(path), pytest.raises(WorkbenchError, match=r"report\.docx: it is open in another program"):
        write_bytes(path, b"new")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"report.docx": b"old"}
