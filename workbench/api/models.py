"""Training one model on all rows, saving it, and scoring new patients with it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import numpy as np
import pandas as pd

from workbench.api.comparison import Comparison
from workbench.api.images import new_highlights
from workbench.api.keywords import StudyChoices, spelled_out
from workbench.api.reasons import PatientReasons
from workbench.api.tables import NewTable, Table, as_studied, new_dataset, new_reading, with_test
from workbench.data.dataset import Dataset, Reading
from workbench.data.labelling.value_labels import value_labels_of
from workbench.data.pixels import Pixels
from workbench.disk.archive import Saved
from workbench.disk.outputs import DOCUMENT, MODEL
from workbench.errors import Finding, WorkbenchError, counted, listing
from workbench.explain.background import background_of
from workbench.explain.shapley import Progress
from workbench.measures.measure import MEASURES
from workbench.numerals import with_interval
from workbench.report.model.inputs import printed_inputs
from workbench.report.model.wording import RESEARCH_ONLY as RESEARCH_ONLY
from workbench.report.model.wording import cutoffs, learner_title
from workbench.report.summary import Json
from workbench.report.write import check_ending, document_bytes
from workbench.steps.missing import Blanking
from workbench.store.model_file import model_bytes, read_model
from workbench.store.new_patients import Scored, scored
from workbench.study.average_risk import OFF_ON_AVERAGE, off_on_average
from workbench.study.cohort import Cohort
from workbench.study.gather import deciding_columns
from workbench.study.lines import LearnerChoice
from workbench.study.overlap import run_checksums
from workbench.study.own_columns import bearing_on, given_to
from workbench.study.plan import Candidate
from workbench.study.planning import plan_for
from workbench.study.reference import Reference
from workbench.study.refitting import candidate_in, candidate_of, cohort_of, refit, threshold_of
from workbench.study.report import Report
from workbench.study.result import Result
from workbench.study.row_numbers import without_identifiers
from workbench.study.runner import Watcher, run_plan
from workbench.study.separation import SEPARATION, separation_of
from workbench.study.trained import MOVED, Trained
from workbench.study.winner import contenders
from workbench.study.withholding import Withheld, secrets, withheld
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
        row = predictions.iloc[0]
        if pd.isna(row["predicted"]):
            return f"No prediction could be made: {row['flags']}."
        cautions = (each.text for each in self.trained.findings if each.code == OFF_ON_AVERAGE)
        trained = self.trained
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


@spelled_out
def train(
    data: Table,
    learner: LearnerChoice,
    *,
    test: Table | None = None,
    jobs: int | None = None,
    watch: Watcher | None = None,
    **choices: Unpack[StudyChoices],
) -> TrainedModel:
    """Cross-validate one learner, and then fit it on all rows.

    data: A Dataset, a DataFrame or a file.
    learner: A line such as 'mlp hidden=16', or one from Weka.
    test: A second table to score on, in place of cross-validation.
    jobs: How many cores to use. By default, all.
    watch: Called as folds finish.
    """
    if not (isinstance(learner, str) or hasattr(learner, "fit")) or "learners" in choices:
        raise WorkbenchError("A model has one learner. Give its line, such as 'svm' or 'mlp hidden=16'.")
    dataset, test_set = with_test(data, test)
    plan = plan_for(dataset, test_set, learners=learner, **choices)
    _require_saveable(plan.candidates[0])
    return fitted_model(run_plan(plan, jobs, watch=watch), plan.cohort, plan.candidates[0])


def train_from(result: Result, data: Table, learner: str) -> TrainedModel:
    """Fit one learner of a finished comparison on all rows. Its scores and threshold are taken from the result.

    result: The comparison's `result`.
    data: The table that it was made from.
    learner: The learner's name in it.
    """
    if result.partial:
        raise WorkbenchError("This comparison has not finished. Wait for its last repeat.")
    candidate = candidate_in(result, learner)
    _require_saveable(candidate)
    return fitted_model(result, cohort_of(result, as_studied(data, result.study.source)), candidate)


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


def saveable_learners(result: Result) -> list[str]:
    """The best first. A validation fits nothing, and has none."""
    if result.development:
        return []
    names = dict.fromkeys(run.name for run in (*contenders(result), *result.runs))
    return [name for name in names if not _unsaveable(candidate_in(result, name))]


def first_to_save(result: Result) -> str:
    """The best or, for image files, a network: some others turn out to hold images, and then cannot be saved."""
    names = saveable_learners(result)
    networks = [name for name in names if candidate_in(result, name).learner.abilities.needs_images]
    return networks[0] if networks and result.study.source.images else names[0]


def _unsaveable(candidate: Candidate) -> list[str]:
    learner = [] if candidate.learner.abilities.saveable else [candidate.learner.label()]
    return [step.name for step in candidate.steps if not step.saveable] + learner


def _require_saveable(candidate: Candidate) -> None:
    if candidate.is_score:
        raise WorkbenchError(
            "An existing score is a column of the table, so it has no model to save. For one that turns it into a "
            f"risk, train: {candidate.only[0].line()} | logistic"
        )
    if names := _unsaveable(candidate):
        raise WorkbenchError(
            f"A model with {listing(names)} cannot be saved, because it would need another library's objects or a "
            "copy of the whole table. It can still be compared. To save a model, choose another learner or step."
        )


def fitted_model(result: Result, cohort: Cohort, candidate: Candidate) -> TrainedModel:
    from workbench.explain.equation.reading import fit_findings
    from workbench.report.model.account import account_of, held_out_scores

    whole, cohort = cohort, given_to(cohort, candidate.columns)
    study, run = result.study.changed(ignore=cohort.study.ignore, reference=None), result.run(candidate.name)
    safe = withheld(cohort, Blanking.fitted(candidate.steps, cohort.sample, study.seed))
    fit = refit(safe.cohort, replace(candidate, steps=tuple(map(safe.step_to_fit, candidate.steps))))
    reference = Reference.of(cohort.dataset, safe.cohort.sample.predictors, Blanking.of(fit.training.prepared()[0]))
    told, model = _retelling(candidate, safe), candidate.learner.examined(fit.model, fit.training).for_new_patients()
    if study.source.images and model.holds_patients():
        raise WorkbenchError(
            f"{candidate.title} keeps single training images, or values from them, so its model cannot be saved. "
            "It can still be compared. To save a model, choose another learner, such as cnn, mlp or logistic."
        )
    measured = reference.blanking.apply(safe.cohort.sample.predictors)
    account = account_of(result, run, safe.cohort, measured, model)
    trained = Trained(
        name=told(candidate.name),
        study=study.changed(
            # A model travels, and a path can name the analyst or the ward.
            source=study.source.without_paths(),
            test=study.test and study.test.without_paths(),
            learners=(told(candidate.line),),
            steps=tuple(map(told, study.steps)),
            filters=without_identifiers(cohort).study.filters,
        ),
        model=model,
        columns=reference.columns,
        ranges=reference.ranges.without(np.isin(safe.cohort.sample.predictors.names, cohort.identifiers)),
        labels=cohort.labels,
        identifiers=cohort.identifiers,
        threshold=threshold_of(fit, result.moved_threshold),
        threshold_basis=_threshold_basis(result, candidate),
        rows=len(cohort.sample),
        scores=held_out_scores(result, run),
        findings=(
            *_travelling(bearing_on(result.findings, whole, cohort)),
            *safe.findings,
            *off_on_average(result, run),
        ),
        methods=tuple(map(told, (*result.methods, run.methods))),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        versions=result.versions,
        conventions=reference.conventions,
        blanking=reference.blanking,
        titles=result.titles,
        codes=_deciding_codes(cohort),
        account=replace(account, preprocessing=told(account.preprocessing)),
        background=background_of(model, safe.cohort.sample, measured, study.seed),
        checksums=run_checksums(replace(safe.cohort.sample, predictors=measured), cohort.identifiers),
    )
    of_fit = fit_findings(trained) or separation_of(run.called, result.findings)
    trained = replace(trained, findings=(*trained.findings, *of_fit))
    return TrainedModel(trained, cohort.dataset.source.path)


def _deciding_codes(cohort: Cohort) -> dict[str, dict[str, str]]:
    """So that a new cohort's bare codes mean what they meant here. No label of a single patient is kept."""
    found = value_labels_of(cohort.dataset, sorted(deciding_columns(cohort).difference(cohort.identifiers)))
    return {
        name: dict(compress(meanings.items(), ~secrets(cohort, name, tuple(meanings.values()))))
        for name, meanings in found.items()
    }


def _retelling(candidate: Candidate, safe: Withheld) -> Callable[[str], str]:
    """Words a line or a methods text anew, where a step in it names what a model may not hold."""
    pairs = [(step, safe.step_to_tell(step)) for step in candidate.steps]

    def told(text: str) -> str:
        for step, other in sorted(pairs, key=lambda pair: -len(pair[0].line())):
            text = text.replace(step.line(), other.line()).replace(step.describe(), other.describe())
        return text

    return told


def _travelling(findings: Sequence[Finding]) -> list[Finding]:
    """A remedy may name values, and nothing can apply it to a finished model."""
    return [each.offering() for each in findings if each.level in ("inflates", "warning") and each.code != SEPARATION]


def _threshold_basis(result: Result, candidate: Candidate) -> str:
    if result.moved_threshold is not None:
        return MOVED
    rule = result.study.rule
    aims = {
        "fixed": "which was fixed in advance",
        "prevalence": "which was the "
        + ("observed risk in the training data" if result.study.timing else "outcome's share of the training data"),
        "youden": "which was chosen to maximise Youden's index",
    }
    if not rule.varies(candidate.learner):
        return aims["fixed"]
    return aims.get(rule.kind, f"which was chosen to reach a {rule.kind} of {100 * rule.value:g}%")
