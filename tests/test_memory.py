import pandas as pd
import psutil
import pyreadstat
import pytest

import workbench as wb
from workbench import memory
from workbench.errors import WorkbenchError

TABLE = pd.DataFrame({"age": [40 + at % 37 for at in range(3_000)], "outcome": ["no", "yes", "no"] * 1_000})


@pytest.fixture
def little(monkeypatch):
    def leave(size):
        monkeypatch.setattr(memory, "TAKEN_FOR_GRANTED", 0)
        monkeypatch.setenv(memory.SETTING, str(size / memory.GB))

    return leave


@pytest.mark.parametrize("ending", ["csv", "arff", "xlsx", "parquet", "sav", "xpt"])
def test_a_table_that_would_not_fit_is_refused_whole(ending, little, tmp_path):
    path = tmp_path / f"ward.{ending}"
    writers = {"parquet": pd.DataFrame.to_parquet, "sav": pyreadstat.write_sav, "xpt": pyreadstat.write_xport}
    writers.get(ending, wb.convert)(TABLE, path)
    little(100_000)
    with pytest.raises(WorkbenchError, match=r"ward\.\w+: .* needs about .* GB of memory, .* Close other programs"):
        wb.load(path)
    little(1_000_000)
    assert len(wb.load(path).frame) == 3_000


def test_a_small_sparse_file_is_refused_by_what_it_would_become(monkeypatch, tmp_path):
    header = "".join(f"@attribute a{at} real\n" for at in range(5_000))
    (tmp_path / "codes.arff").write_text(f"@relation r\n{header}@data\n" + "{}\n" * 50_000, encoding="utf-8")
    monkeypatch.setenv(memory.SETTING, "4")
    with pytest.raises(WorkbenchError, match=r"needs about 9\.3 GB of memory, and this computer has 4\.0 GB free"):
        wb.load(tmp_path / "codes.arff")


def test_a_table_that_opened_is_refused_before_its_audit(little):
    dataset = wb.load(TABLE)
    little(50_000)
    with pytest.raises(WorkbenchError, match="Checking table needs about"):
        wb.compare(dataset)


def test_fewer_folds_are_fitted_at_once_where_memory_is_short(little):
    little(2.5 * 1_000 * memory.BYTES_A_CELL_AND_THREAD)
    assert [memory.threads_with_room(cells, 8) for cells in (10, 1_000, 10_000)] == [8, 2, 1]


def test_the_free_memory_is_the_computers_unless_it_is_set(monkeypatch):
    monkeypatch.delenv(memory.SETTING, raising=False)
    assert 0 < memory.free_bytes() <= psutil.virtual_memory().total
    monkeypatch.setenv(memory.SETTING, "plenty")
    with pytest.raises(WorkbenchError, match="number of gigabytes"):
        memory.free_bytes()
