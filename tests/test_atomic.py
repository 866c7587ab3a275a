import errno

import pytest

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
