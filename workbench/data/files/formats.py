"""Which format a file is in. Its first bytes count for more than its name, which people change."""

import re

from workbench.data.dataset import Reading
from workbench.data.files.decoding import NOT_A_TABLE, as_utf8
from workbench.data.files.opened import Mends, Opened
from workbench.data.files.packing import ZIP, unpacked
from workbench.errors import WorkbenchError

WORKBOOK = (ZIP, b"\xd0\xcf\x11\xe0")
STATISTICAL = {
    "sav": rb"\$FL[23]",
    "por": rb".{0,500}SPSSPORT|.{0,200}SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "sas7bcat": rb"\x00{12}\xc2\xea\x81\x63",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
OTHER_TEXT = {
    "a web page or XML, whatever its name says": rb"\s*<(?:\?xml|!doctype|html|table|meta|head)",
    "JSON": rb"\s*(?:\[\s*)?\{\s*\"[^\"\n]*\"\s*:",
    "a PDF or RTF document": rb"%PDF-|\{\\rtf",
}
STARTS_LIKE_XRFF = re.compile(rb"(?:\s++|<\?.*?\?>|<!--.*?-->)*+<(?:!DOCTYPE\s+)?dataset[\s>\[]", re.DOTALL)
CONTROL_BYTES = re.compile(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]")
SNIFFED = 4096


def open_file(name: str, content: bytes, reading: Reading, path: str | None) -> Opened:
    """Each reader is imported only for a file that needs it."""
    name, content = unpacked(name, content)
    mends = Mends()
    if content.startswith(WORKBOOK):
        from workbench.data.files.excel import read_excel

        return read_excel(content, reading, mends)
    if content.startswith(b"PAR1") and (content.endswith(b"PAR1") or name.lower().endswith(".parquet")):
        from workbench.data.files.frames import read_parquet

        return read_parquet(content, mends)
    if form := statistical_form(content):
        from workbench.data.files.statistical import read_statistical

        return read_statistical(content, form, reading, mends, path)
    text, encoding = as_utf8(content, reading.encoding, mends)
    opened = _open_text(name, text, reading, mends)
    opened.guessed["encoding"] = encoding
    return opened


def statistical_form(content: bytes) -> str | None:
    return next((form for form, start in STATISTICAL.items() if re.match(start, content, re.DOTALL)), None)


def _open_text(name: str, text: bytes, reading: Reading, mends: Mends) -> Opened:
    from workbench.data.files.arff_header import STARTS_LIKE_ARFF

    if not text or text.isspace():
        raise WorkbenchError("it is empty. Check that the export finished.")
    start = text[:SNIFFED]
    if 20 * len(CONTROL_BYTES.findall(start)) > len(start):
        raise WorkbenchError(NOT_A_TABLE)
    if STARTS_LIKE_XRFF.match(start):
        from workbench.data.files.xrff import read_xrff

        return read_xrff(text, reading, mends)
    for what, opening in OTHER_TEXT.items():
        if re.match(opening, start, re.IGNORECASE):
            raise WorkbenchError(f"it is {what}, which cannot be opened. Save the table as CSV, Excel or ARFF.")
    if name.lower().endswith(".arff") or STARTS_LIKE_ARFF.match(text):
        from workbench.data.files.arff import read_arff

        return read_arff(text, reading, mends)
    from workbench.data.files.delimited import read_delimited

    return read_delimited(text, reading, mends)
