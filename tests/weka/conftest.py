import re
import shlex
import subprocess

import numpy as np
import pytest

import workbench as wb
from workbench.report.weka_text import evaluation_text


@pytest.fixture
def clinic(tmp_path):
    """Writes an ARFF table with gaps, categories of two and of four labels, and a constant and an empty column."""

    def write(rows=120, classes=2, unused=0, unlabelled=0.0, extra=0, seed=0, name="clinic.arff"):
        rng = np.random.default_rng(seed)
        numbers = rng.normal(size=(rows, 3 + extra))
        smoker, unit = rng.integers(2, size=rows), rng.integers(3, size=rows)
        causes = np.column_stack([numbers[:, :3], smoker, unit == 1])
        effects = np.random.default_rng(classes).normal(size=(5, classes))
        y = (causes @ effects + rng.gumbel(size=(rows, classes))).argmax(axis=1) + unused
        cells = np.column_stack([(numbers * 7 + 40).round(2).astype(str), smoker, unit]).astype(object)
        cells[rng.random(cells.shape) < 0.04] = "?"
        outcomes = np.where(rng.random(rows) < unlabelled, "?", np.char.add("type", y.astype(str)))
        lines = [
            "@relation clinic",
            *(f"@attribute marker{index} numeric" for index in range(3 + extra)),
            "@attribute smoker {0,1}",
            "@attribute unit {2,0,3,1}",
            "@attribute dose numeric",
            "@attribute untaken numeric",
            f"@attribute outcome {{{','.join(f'type{k}' for k in range(classes + unused))}}}",
            "@data",
            *(",".join([*row, "0.1", "?", outcome]) for row, outcome in zip(cells, outcomes, strict=True)),
        ]
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write


class Printed:
    """An evaluation as text, from its first figure to the end of its confusion matrix."""

    def __init__(self, text):
        lines = text[text.index("Correctly Classified") :].strip().splitlines()
        self.lines = [line for line in lines if not line.startswith("Ignored Class Unknown")]

    @property
    def without_roc_areas(self):
        """Weka counts a row with no outcome as a negative in its ROC areas, which we do not copy."""
        return [line[:63] if re.match(r"( {15}|Weighted Avg\.) +\d", line) else line for line in self.lines]

    @property
    def figures(self):
        return [float(number) for number in re.findall(r"(?<= )-?\d+\.?\d*", "\n".join(self.lines))]

    @property
    def confusion(self):
        return np.array([line.split("|")[0].split() for line in self.lines if "|" in line], dtype=float)


@pytest.fixture
def weka(weka_jar):
    """What a live Weka prints for a full scheme line, a table, and more of Weka's own arguments."""

    def run(line, table, *arguments):
        java = ["java", "-XX:TieredStopAtLevel=1", "-Xshare:auto", "-cp", weka_jar]
        command = [*java, *shlex.split(line), "-t", table, "-o", "-v", "-i", *arguments]
        done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", check=True, timeout=300)
        assert "Correctly Classified" in done.stdout, done.stderr
        return Printed(done.stdout)

    return run


@pytest.fixture
def both(weka):
    """Our text for a scheme under the preset, and Weka's for the line that we print back."""

    def run(scheme, table, *arguments, **choices):
        result = wb.compare(table, preset="weka", learners=[scheme], **choices).result
        (ours,) = result.runs
        return Printed(evaluation_text(result, ours)), weka(ours.line, table, *arguments)

    return run
