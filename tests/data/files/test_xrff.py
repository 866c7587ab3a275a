import gzip

import numpy as np
import pandas as pd
import pytest

from workbench.data.dataset import Reading
from workbench.data.files import limits
from workbench.data.files.kinds import typed_frame
from workbench.data.files.opened import Mends
from workbench.data.files.xrff import read_xrff
from workbench.data.read import load_bytes
from workbench.data.target import default_target
from workbench.errors import WorkbenchError

DENSE = r"""@relation 'a <ward>'
@attribute age numeric
@attribute 'sex & état' {m,'f, g','?',''}
@attribute seen date 'dd/MM/yyyy HH:mm'
@attribute note string
@attribute out {a,b,unused}
@data
1.25,m,'01/02/2020 10:00','it\'s <50\% {x}',a,{2.5}
?,'?',?,?,b
0,'f, g','03/02/2020 10:00','?',?,{0}
-3e5,'','04/02/2020 10:00','two\nlines',b
"""
SPARSE = "@relation s\n@attribute a numeric\n@attribute b {x,y}\n@attribute c {p,q}\n@data\n{0 3,2 q}\n{1 y},{2}\n{}\n"
HEAD = """<dataset name="d"><header><attributes>
<attribute name="age" type="numeric">{more}</attribute>
<attribute name="out" type="nominal"><labels><label>a</label><label>b</label></labels></attribute>
</attributes></header><body><instances>
"""
ROW = "<instance><value>1</value><value>a</value></instance>\n"


def xrff(rows=ROW, before="", more=""):
    return f"{before}{HEAD.format(more=more)}{rows}</instances></body></dataset>"


def opened(text):
    return read_xrff(text.encode(), Reading(), Mends())


@pytest.mark.parametrize("arff", [DENSE, SPARSE], ids=["dense", "sparse"])
def test_what_weka_saves_is_the_table_of_its_arff_with_class_and_weights(weka39, tmp_path, arff):
    (tmp_path / "a.arff").write_text(arff.replace("é", "e"), "utf-8")
    weka39("weka.core.converters.XRFFSaver", "-i", tmp_path / "a.arff", "-o", tmp_path / "a.xrff", "-C", 2)
    found = opened((tmp_path / "a.xrff").read_text("utf-8").replace("etat", "état"))
    expected = load_bytes("a.arff", arff.encode())
    pd.testing.assert_frame_equal(typed_frame(found, Reading()), expected.frame)
    assert np.array_equal(found.weights, expected.weights)
    assert found.relation == expected.relation
    assert {name: entry.role for name, entry in found.entries.items()} == {expected.frame.columns[1]: "outcome"}


def test_notes_are_passed_over_and_a_columns_weight_is_noted():
    more = '<metadata><property name="weight">0.9</property></metadata>'
    found = opened(xrff(more=more).replace("<header>", "<header><notes>From <b>2020</b></notes>"))
    assert [each.code for each in found.mends.findings()] == ["column-weights"]
    assert found.places.tolist() == [5]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (ROW.replace(">1<", ">old<"), "'old' is not a number"),
        (ROW.replace(">a<", ">c<"), "'c' is not a label of 'out'.*add a <label>"),
        (ROW.replace("<value>a</value>", ""), "a row has 1 value, but there are 2"),
        (ROW.replace("</instance>", "<value>2</value></instance>"), "a row has more values"),
        (ROW.replace("<instance>", '<instance weight="-1">'), "the row's weight '-1'"),
        (ROW.replace("<instance>", '<instance weight="">'), "the row's weight"),
        ('<instance type="sparse"><value index="3">1</value></instance>', "a sparse row has the index '3'"),
        ('<instance type="sparse">' + '<value index="1">1</value>' * 2 + "</instance>", "a sparse row has two"),
        (f"<instance>{ROW}</instance>", "an <instance> is out of place"),
        ('<attribute name="late" type="numeric"/>', "'late' must come before the rows"),
        ("<instance><value>1</instance>", "the XML is damaged"),
    ],
)
def test_a_fault_is_named_with_its_line(row, cause):
    with pytest.raises(WorkbenchError, match=f"^line 6: {cause}"):
        opened(xrff(ROW + row))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (xrff(""), "no rows"),
        (xrff()[:-20], "cut short"),
        ("<dataset/>", "not XRFF"),
        (xrff().replace('"numeric"', '"relational"'), "Flatten it"),
        (xrff(more="<a>" * 100), "nested too deeply"),
        (xrff(before="<!DOCTYPE dataset [" + '<!ATTLIST value a CDATA "x">' * 200 + "]>"), "declares far more"),
    ],
)
def test_what_is_no_table_is_refused(text, cause):
    with pytest.raises(WorkbenchError, match=cause):
        opened(text)


@pytest.mark.parametrize(
    "doctype",
    [
        '[<!ENTITY a "1111"><!ENTITY x "&a;&a;&a;&a;">]',
        '[<!ENTITY x SYSTEM "{file}">]',
        '[<!ENTITY % p SYSTEM "{file}">%p;]',
        'SYSTEM "{file}"',
    ],
)
def test_entities_and_outside_files_are_refused(doctype, tmp_path):
    (other := tmp_path / "other.txt").write_text("7", "utf-8")
    before = f"<!DOCTYPE dataset {doctype.format(file=other.as_uri())}>"
    with pytest.raises(WorkbenchError, match="entities or outside files"):
        opened(xrff(ROW.replace(">1<", ">&x;<"), before))


def test_a_comment_without_end_is_given_up_on(monkeypatch):
    monkeypatch.setattr(limits, "MAX_LINE_BYTES", 2**20)
    with pytest.raises(WorkbenchError, match="does not end"):
        opened(xrff(more="<!--" + "words\n" * 10**6))
    assert len(opened(xrff(ROW * 60_000)).places) == 60_000


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("before", ["", '<?xml version="1.0"?>\n<!-- ours -->\n<!DOCTYPE dataset\n[]>\n'])
def test_a_file_is_known_by_its_start_and_its_class_is_the_outcome(pack, before):
    rows = ROW + ROW.replace("<instance><value>1", '<instance weight="3"><value>2')
    table = load_bytes("export", pack(xrff(rows, before).replace('name="age"', 'name="age" class="yes"').encode()))
    assert (default_target(table), table.weights.tolist()) == ("age", [1, 3])
