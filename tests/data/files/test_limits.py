import gzip
import io
import struct
import zipfile

import pandas as pd
import pytest

from tests.data.files.reading import opened, refusal, values
from workbench.data.files import limits, packing

TEXT = b"age,dx\n61,gout\n47,flu\n"
CLEAN = {"age": [61, 47], "dx": ["gout", "flu"]}


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    monkeypatch.setattr(packing, "KEPT_ON_TRUST", 10)


@pytest.mark.parametrize(
    "content", [gzip.compress(TEXT), gzip.compress(TEXT[:9]) + gzip.compress(TEXT[9:]), zipped({"in/ward.csv": TEXT})]
)
def test_a_compressed_table_opens(content, small_limit):
    assert values(opened(content, "ward.csv.gz")) == CLEAN


@pytest.mark.parametrize(
    "content",
    [
        TEXT * 10_000,
        gzip.compress(TEXT * 10_000),
        zipped({"ward.csv": TEXT * 10_000}),
        zipped({"xl/workbook.xml": TEXT * 10_000}),
        pd.DataFrame({"note": ["x" * 1_000] * 1_000}).to_parquet(),
    ],
    ids=["plain", "gzip", "zip", "workbook", "parquet"],
)
def test_what_unpacks_past_the_limit_is_refused(content, small_limit):
    assert "more than the limit" in refusal(content)


@pytest.mark.parametrize("entry", ["ward.csv", "xl/workbook.xml"])
def test_a_zip_that_understates_its_size_is_refused(entry, small_limit):
    content = zipped({entry: TEXT * 10_000}).replace(struct.pack("<I", len(TEXT) * 10_000), struct.pack("<I", 50))
    assert "damaged" in refusal(content)


def test_too_many_rows_are_refused_before_any_is_read():
    assert "10,000,000 rows" in refusal(b"age\n" + b"1\n" * 10_002_000)


def test_too_many_columns_are_refused():
    assert "100,000 columns" in refusal(b"a," * 200_000 + b"\n" + b"1," * 200_000)


def test_a_small_sparse_file_that_would_fill_the_memory_is_refused():
    header = "".join(f"@attribute a{index} real\n" for index in range(5_000))
    assert "300,000,000 cells" in refusal(f"@relation r\n{header}@data\n" + "{}\n" * 100_000, "r.arff")


def test_an_endless_line_is_refused():
    assert "line 2: the line is longer" in refusal(b"age\n" + b"1" * (17 << 20))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "it is empty"),
        (b" \n\n", "it is empty"),
        (b"age,dx\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 8, "not text"),
        (b"%PDF-1.7\n", "PDF"),
        (b"<html><table><tr><td>61</td></tr></table></html>", "web page"),
        (b'[{"age": 61, "dx": "gout"}]', "JSON"),
        (gzip.compress(TEXT)[:-6], "cut short"),
        (zipped({"a.csv": TEXT, "b.csv": TEXT}), "2 files (a.csv and b.csv)"),
    ],
)
def test_what_is_not_a_table_is_named(content, said):
    assert said in refusal(content)
