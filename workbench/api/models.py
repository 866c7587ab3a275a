"""A trained model: opening it, describing it, saving it, and scoring new patients with it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from workbench.api.comparison import Comparison
from workbench.api.images import new_highlights
from workbench.api.reasons import PatientReasons
from workbench.api.tables import NewTable, new_dataset, new_reading
from workbench.data.dataset import Dataset, Reading
from workbench.data.pixels import Pixels
from workbench.disk.archive import Saved
from workbench.disk.outputs import DOCUMENT, MODEL
from workbench.errors import WorkbenchError, counted
from workbench.explain.shapley import Progress
from workbench.measures.measure import MEASURES
from workbench.numerals import with_interval
from workbench.report.model.inputs import printed_inputs
from workbench.report.model.wording import RESEARCH_ONLY as RESEARCH_ONLY
from workbench.report.model.wording import cutoffs, learner_title
from workbench.report.summary import Json
from workbench.report.write import check_ending, document_bytes
from workbench.store.model_file import model_bytes, read_model
from workbench.store.new_patients import Scored, scored
from workbench.study.average_risk import OFF_ON_AVERAGE
from workbench.study.refitting import candidate_of
from workbench.study.report import Report
from workbench.study.trained import Trained
from workbench.views.view import Shown

# Equations and reports are imported where they are used, since scoring new patients needs neither.
if TYPE_CHECKING:
    from workbench.api.equations import ModelEquation

HOLDS_PATIENTS = (
    "This model holds the predictor values of some training patients. Guard its file as you guard the table."
)


class TrainedModel:
    """A model that was fitted on all rows. `trained` has its predictors, classes, threshold and findings."""

    def __init__(self, trained: Trained, table_path: str | None = None, path: str | None = None) -> None:
        self.trained = trained
        self.path = path  # of the file that it was opened from
        self._table_path = table_path

    def __repr__(self) -> str:
        return f"<{self.describe()}>"

    @property
    def threshold(self) -> float | None:
        return self.trained.threshold

    @property
    def holds_patients(self) -> bool:
        """Whether single patients' values can be read from it: from its parts, or from labels that name them."""
        most_labels = max(len(column.named_labels) for column in self.trained.columns)
        return self.trained.model.holds_patients() or most_labels > self.trained.rows / 2

    def reading(self, asked: Reading | None = None) -> Reading:
        """How to read new patients, so that their labels and lab values are taken as the training table's were."""
        return new_reading(self.trained.reference, asked)

    def opened(self, data: NewTable, reading: Reading | None = None) -> Dataset:
        """New patients, read and prepared as the training table was."""
        return new_dataset(data, self.trained.reference, reading)

    def predict(self, data: NewTable, carry: Sequence[str] = (), *, explain: bool | str = False) -> pd.DataFrame:
        """Score a file, a Dataset, a DataFrame, or one patient as a dict. `carry` names predictors to copy over too.

        `explain` adds `base` and a `why_` for each predictor, which add up to the risk. It may name the class.
        """
        return self.score(data, carry, explain=explain).table

    def score(
        self,
        data: NewTable,
        carry: Sequence[str] = (),
        reading: Reading | None = None,
        *,
        explain: bool | str = False,
        progress: Progress | None = None,
    ) -> Scored:
        """The table of `predict`, with the findings about the new table as a whole."""
        dataset = self.opened(data, reading)
        return scored(self.trained, dataset, [carry] if isinstance(carry, str) else carry, explain, progress)

    def reasons(self, patient: NewTable, of_class: str | None = None) -> PatientReasons:
        """Why one patient gets their prediction, with a table, a chart and a caption."""
        dataset = self.opened(patient)
        if len(dataset.frame) > 1:
            raise WorkbenchError("This takes one patient. For a table of them, use predict with explain=True.")
        return PatientReasons.of(self.trained, scored(self.trained, dataset, explain=of_class or True))

    @property
    def takes_images(self) -> bool:
        return Pixels.among(self.trained.columns) is not None

    def highlights(
        self, data: NewTable, rows: Sequence[int] = (), of_class: str | None = None, reading: Reading | None = None
    ) -> Shown:
        """The parts of new images that raise or lower their predictions. By default, the first 12 are drawn."""
        return new_highlights(self.trained, self.opened(data, reading), rows, of_class)

    def scores(self) -> pd.DataFrame:
        """The held-out scores of the study that it came from: measure, value, low, high."""
        return self.trained.scores.copy()

    def printed_scores(self) -> pd.DataFrame:
        rows = [
            (MEASURES[key].title, with_interval(*estimate))
            for key, *estimate in self.trained.scores.itertuples(index=False)
            if key in MEASURES
        ]
        what = "Held-out score before recalibration" if self.trained.recalibrations else "Held-out score"
        return pd.DataFrame(rows, columns=["Measure", f"{what} (95% interval)"])

    def printed_inputs(self) -> pd.DataFrame:
        """What it needs of each patient: units, categories, usual values, and what becomes of a gap."""
        return printed_inputs(self.trained)

    def equation(self) -> "ModelEquation":
        """A regression's coefficients, odds ratios, nomogram and calculator. If it has none, the error says why."""
        from workbench.api.equations import ModelEquation
        from workbench.explain.equation.reading import equation_of

        return ModelEquation(equation_of(self.trained), self._table_path)

    def methods(self) -> str:
        """How it was made, in paragraphs to paste into a paper."""
        from workbench.report.model.contents import methods_paragraphs

        return "\n\n".join(f"{heading}. {text}" for heading, text in methods_paragraphs(self.trained))

    def recalibration(self) -> str:
        """How it was last recalibrated, and what follows from that. It is empty if it never was."""
        from workbench.report.model.contents import recalibration_text

        return recalibration_text(self.trained)

    def summary(self) -> dict[str, Json]:
        """What `show MODEL --json` prints."""
        from workbench.report.model.contents import model_summary

        return model_summary(self.trained)

    def report_bytes(
        self, ending: str, studies: Sequence[Comparison] = (), *, title: str | None = None, notes: str = ""
    ) -> bytes:
        from workbench.report.model.contents import model_document
        from workbench.report.model.joint import joint_document

        report, ending = Report.checked({"title": title, "notes": notes}, "the report"), check_ending(ending)
        if not studies:
            return document_bytes(model_document(self.trained, report), ending)
        return document_bytes(joint_document(self.trained, [each.completed() for each in studies], report), ending)

    def report(
        self,
        path: str | Path,
        studies: Sequence[Comparison] = (),
        *,
        overwrite: bool = False,
        title: str | None = None,
        notes: str = "",
    ) -> None:
        """Write its own report, in the path's format. That needs no table.

        `studies` join it in one report: the comparison that it came from, and its validations.
        """
        inputs = [self._table_path, *(table for each in studies for table in each.inputs())]
        ending = check_ending(DOCUMENT.check(path, inputs, overwrite))
        DOCUMENT.write(path, self.report_bytes(ending, studies, title=title, notes=notes), inputs, overwrite)

    def describe(self) -> str:
        """What it predicts, from what, and at which threshold."""
        trained, study = self.trained, self.trained.study
        text = (
            f"{learner_title(trained)} predicts {trained.titles.title(str(study.target))}{trained.outcome.by_when} "
            f"from {trained.predictors_in_words}. "
            f"It was trained on {trained.rows:,} rows of {study.source.name} on {trained.created[:10]}."
        )
        text = f"{text} {trained.conventions.recipe.needs(each.name for each in trained.columns)}".strip()
        text = f"{text} {cutoffs(trained)}".strip()
        if trained.recalibrations:
            done = trained.recalibrations[-1]
            text += f" It was recalibrated to {done.rows:,} rows of {done.study.source.name} on {done.created[:10]}."
        if trained.threshold is None:
            return text
        return f"{text} It says '{study.positive}' from a risk of {trained.threshold:.4g}, {trained.threshold_basis}."

    def in_words(self, predictions: pd.DataFrame) -> str:
        """The first row of `predict`'s table, in a few sentences."""
        row, trained = predictions.iloc[0], self.trained
        if pd.isna(row["predicted"]):
            return f"No prediction could be made: {row['flags']}."
        cautions = (each.text for each in trained.findings if each.code == OFF_ON_AVERAGE)
        outcome = replace(trained.outcome, column=trained.titles.title(trained.outcome.column))
        return " ".join([outcome.prediction(row, self.threshold), *cautions])

    def to_bytes(self) -> bytes:
        """The .wbmodel file. It is opened once here, so that one that would not open is never handed over."""
        content = model_bytes(self.trained)
        open_model(content)
        return content

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        MODEL.write(path, self.to_bytes(), [self._table_path], overwrite)
        self.path = str(path)


def open_model(saved: Saved) -> TrainedModel:
    """Open a saved model.

    saved: A .wbmodel file's path, or its bytes.
    """
    # Parsing its lines imports the learner and steps through the registry, and so makes their kinds known.
    return TrainedModel(read_model(saved, candidate_of), path=None if isinstance(saved, bytes) else str(saved))


def flag_summary(predictions: pd.DataFrame) -> str:
    """How many rows were scored, and how many of them have a flag."""
    rows, is_scored = len(predictions), predictions["predicted"].notna()
    flagged = int((predictions["flags"][is_scored] != "").sum())
    text = f"Scored {counted(rows, 'row')}."
    if unscored := int((~is_scored).sum()):
        text = f"Scored {rows - unscored:,} of {counted(rows, 'row')}."
    if not flagged:
        return f"{text} For the rest, the column 'flags' says why." if unscored else f"{text} None is flagged."
    return f"{text} {flagged:,} of the rows may be unlike the training patients: the column 'flags' says how."
