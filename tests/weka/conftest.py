import re
import shlex

import numpy as np
import pytest

import workbench as wb
from workbench.report.weka_text import evaluation_text

ONLY_IN_36 = r"RBFNetwork|SMOTE|ChiSquared"


@pytest.fixture
def clinic(tmp_path):
    """Writes an ARFF table with gaps, categories of two and of four labels, and a constant and an empty column.

    `unlabelled` is the share of rows with no class, and `weighted` gives most rows a weight between 0.2 and 3.
    """

    def write(rows=120, classes=2, unused=0, unlabelled=0.0, extra=0, seed=0, name="clinic.arff", weighted=False):
        rng = np.random.default_rng(seed)
        numbers = rng.normal(size=(rows, 3 + extra))
        smoker, unit = rng.integers(2, size=rows), rng.integers(3, size=rows)
        causes = np.column_stack([numbers[:, :3], smoker, unit == 1])
        effects = np.random.default_rng(classes).normal(size=(5, classes))
        y = (causes @ effects + rng.gumbel(size=(rows, classes))).argmax(axis=1) + unused
        cells = np.column_stack([(numbers * 7 + 40).round(2).astype(str), smoker, unit]).astype(object)
        cells[rng.random(cells.shape) < 0.04] = "?"
        outcomes = np.where(rng.random(rows) < unlabelled, "?", np.char.add("type", y.astype(str)))
        data = [",".join([*row, "0.1", "?", outcome]) for row, outcome in zip(cells, outcomes, strict=True)]
        if weighted:
            data = [f"{row},{{{rng.uniform(0.2, 3):.2f}}}" if rng.random() < 0.8 else row for row in data]
        lines = [
            "@relation clinic",
            *(f"@attribute marker{index} numeric" for index in range(3 + extra)),
            "@attribute smoker {0,1}",
            "@attribute unit {2,0,3,1}",
            "@attribute dose numeric",
            "@attribute untaken numeric",
            f"@attribute outcome {{{','.join(f'type{k}' for k in range(classes + unused))}}}",
            "@data",
            *data,
        ]
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
        return tmp_path / name

    return write


class Printed:
    """An evaluation as text, from its first figure to the end of its confusion matrix."""

    def __init__(self, text):
        lines = text[text.rindex("Correctly Classified") :].strip().splitlines()
        self.lines = [line for line in lines if not line.startswith("Ignored Class Unknown")]

    @property
    def without_roc_areas(self):
        """Weka counts a row with no outcome as a negative in its ROC and PRC areas, which we do not copy."""
        return [line[:75] if re.match(r"( {17}|Weighted Avg\. {4})[\d?]", line) else line for line in self.lines]

    @property
    def summary(self):
        """The figures that Weka 3.6 prints as 3.8 does."""
        return Printed("\n".join(self.lines[:8])).figures

    @property
    def figures(self):
        return [float(number) for number in re.findall(r"(?<= )-?\d+\.?\d*", "\n".join(self.lines))]

    @property
    def confusion(self):
        return np.array([line.split("|")[0].split() for line in self.lines if "|" in line], dtype=float)


@pytest.fixture
def weka_for(request):
    """The live Weka that has everything in a line: 3.9, unless only 3.6 has some part."""
    return lambda line: request.getfixturevalue("weka36" if re.search(ONLY_IN_36, line) else "weka39")


@pytest.fixture
def weka(weka_for):
    """What a live Weka prints for a full scheme line, a table, and more of Weka's own arguments."""

    def run(line, table, *arguments):
        name, _, options = line.partition(" ")
        by_class = ["-i"] if re.search(ONLY_IN_36, line) else []
        # Weka's own arguments go first, since whatever follows `--` belongs to an inner scheme.
        return Printed(weka_for(line)(name, "-t", table, "-o", "-v", *by_class, *arguments, *shlex.split(options)))

    return run


@pytest.fixture
def both(weka):
    """Our text for a scheme under the preset, and Weka's for the line that we print back."""

    def run(scheme, table, *arguments, **choices):
        result = wb.compare(table, preset="weka", learners=[scheme], **choices).result
        (ours,) = result.runs
        return Printed(evaluation_text(result, ours)), weka(ours.line, table, *arguments)

    return run


@pytest.fixture
def both_risks(weka39):
    """Our held-out probabilities and Weka 3.9's, fold after fold, without the rows that have no class."""

    def run(scheme, table, *arguments, **choices):
        (ours,) = wb.compare(table, preset="weka", learners=[scheme], **choices).result.runs
        name, *options = shlex.split(ours.line)
        as_csv = "weka.classifiers.evaluation.output.prediction.CSV -distribution -decimals 12"
        printed = weka39(name, "-t", table, "-o", "-v", "-classifications", as_csv, *arguments, *options)
        rows = [line.replace("*", "").split(",") for line in printed.splitlines() if re.match(r"\d+,", line)]
        return ours.values, np.array([row[4:] for row in rows if not row[1].endswith("?")], dtype=float)

    return run
