import hashlib
import subprocess
import sys

import pytest

from workbench import WorkbenchError, load
from workbench.data.examples import FOLDER
from workbench.data.files.arrow_csv import arrow_file


def test_the_source_says_where_the_file_was_and_what_was_asked(ward_csv):
    source = load(ward_csv, decimal=".").source
    assert (source.path, source.sha256) == (str(ward_csv.resolve()), hashlib.sha256(ward_csv.read_bytes()).hexdigest())
    assert (source.reading.decimal, source.reading.separator) == (".", None)


@pytest.mark.parametrize(("name", "said"), [("wrad.csv", "no such file. Did you mean ward.csv?"), ("", "a folder")])
def test_a_path_that_is_no_file_is_explained(name, said, ward_csv):
    with pytest.raises(WorkbenchError, match=said):
        load(ward_csv.parent / name)


@pytest.mark.parametrize(
    ("reading", "said"),
    [
        ({"seperator": ";"}, "Did you mean 'separator'"),
        ({"separator": "::"}, "one character"),
        ({"kinds": {"plse": "text"}}, "Did you mean 'pulse'"),
    ],
)
def test_a_wrong_option_is_explained(reading, said, ward_csv):
    with pytest.raises(WorkbenchError, match=said):
        load(ward_csv, **reading)


def test_plain_files_load_without_the_other_formats_libraries(ward_csv):
    script = "import sys, workbench; [workbench.load(path) for path in sys.argv[1:]]; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script, ward_csv, FOLDER / "liver.arff"], capture_output=True, check=True
    )
    heavy = {b"chardet", b"python_calamine", b"pyreadstat", b"pyarrow.parquet", b"scipy", b"sklearn", b"numba"}
    assert not heavy & set(done.stdout.split())


def test_pyarrows_threads_are_never_left_holding_pythons_memory():
    content = b"1,2\n" * 10
    before = sys.getrefcount(content)
    file = arrow_file(content)
    assert sys.getrefcount(content) == before
    assert file.read() == content
