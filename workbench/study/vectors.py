"""The patients of a table as the vectors that are mapped or clustered."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from workbench.choices import TABLE_CHOICES
from workbench.data.conventions import Conventions
from workbench.data.dataset import Dataset
from workbench.data.matching import match
from workbench.data.patient_lists import as_written, with_columns
from workbench.data.pixels import Pixels, beside_pixels
from workbench.data.ranges import ranges_of
from workbench.data.sample import Column, Predictors, Sample
from workbench.data.titles import Titles
from workbench.errors import Finding, WorkbenchError, unknown
from workbench.learners.headway import listening
from workbench.maps.neighbours import REDUCTION, WIDEST
from workbench.maps.projection import FEWEST_ROWS, MapProgress, Projection, Watcher, unwatched
from workbench.steps.encode import fit_encoding
from workbench.steps.missing import Blanking
from workbench.steps.step import Chain, Step, fit_steps
from workbench.study.cohort import Cohort
from workbench.study.designs import RandomSplit
from workbench.study.gather import gather, gather_without_outcome, no_predictor
from workbench.study.hidden_layer import Encoder, saved_layer, trained_layer
from workbench.study.inclusion import include
from workbench.study.lines import parse_step
from workbench.study.planning import make_study
from workbench.study.reference import Reference
from workbench.study.saved_network import SEEN, as_its_predictors, choices_for
from workbench.study.study import Study
from workbench.study.trained import Trained
from workbench.study.withholding import unnamed

ABOUT_SCORES = ("few-events", "unknown-outcome", "strongest", "guessed-positive", "formula")
ENCODING = (
    "Missing numbers were replaced by the median and marked, and categories became indicators. Numbers were "
    "standardised, with far outliers drawn in, unless they were pixels or components. Any range that a step had set "
    "was kept."
)


@dataclass(frozen=True, eq=False)
class Vectors:
    """Every row that meets the filters, with or without an outcome, in the file's order.

    `rows` counts the file's data rows from 1. Where the outcome had a say, `trained` marks the rows whose outcome was
    seen, and `classes` has their classes; otherwise both are None. `outcome` is None for a table without one.
    `predictors` are in the file's units, without the values that a step treats as missing.
    """

    dataset: Dataset
    rows: np.ndarray
    predictors: Predictors
    outcome: pd.Series | None
    encoded: Predictors
    encoder: Encoder
    trained: np.ndarray | None
    classes: np.ndarray | None
    pixels: Pixels | None
    steps: tuple[str, ...]
    seed: int
    findings: tuple[Finding, ...]
    methods: tuple[str, ...]
    identifiers: tuple[str, ...]
    columns: tuple[Column, ...]  # the predictors with all of their labels, to match new patients
    blanking: Blanking
    saved: Reference | None = None  # that of a saved network, which reads new patients in its own way

    @property
    def flattering(self) -> bool:
        """Whether a saved network is known to have been trained on some of these rows."""
        return any(each.code == SEEN for each in self.findings)

    def shown(self, training: bool = False) -> np.ndarray:
        """The positions of the rows that can be judged fairly, or of all."""
        return np.arange(len(self.rows)) if training or self.trained is None else np.flatnonzero(~self.trained)

    def reduction(self) -> list[str]:
        """What the methods say of a search for neighbours or clusters among so many columns."""
        return [REDUCTION] if len(self.encoded.columns) > WIDEST else []

    def listed(self, rows: np.ndarray) -> pd.DataFrame:
        """Every column for those rows, with the identifiers as written. Image files are listed without pixels."""
        frame = self.dataset.frame[beside_pixels(self.dataset)] if self.dataset.source.images else self.dataset.frame
        table = frame.iloc[rows - 1].copy(deep=False)
        for name, column in as_written(self.dataset, self.identifiers, rows).items():
            table[name] = column
        return table

    def identified(self, table: pd.DataFrame) -> pd.DataFrame:
        """A list of patients by `row`, with their identifiers after its own columns."""
        return with_columns(dict(table), as_written(self.dataset, self.identifiers, table["row"].to_numpy()))

    def drawn(self, rows: np.ndarray, names: list[str]) -> pd.DataFrame:
        """Columns for a chart or the projector, without the values that a step treats as missing."""
        table = self.dataset.frame[names].iloc[rows - 1].copy(deep=False)
        if self.blanking.transforms:
            gaps = np.isnan(self.predictors.values[np.searchsorted(self.rows, rows)])
            for name, at in zip(names, pd.Index(self.predictors.names).get_indexer(names), strict=True):
                if at >= 0:
                    table[name] = table[name].mask(gaps[:, at])
        return table

    def images(self, rows: np.ndarray) -> np.ndarray | None:
        """Those rows as pictures, where the predictors are pixels."""
        return self.pixels.images(self.dataset.frame, rows - 1) if self.pixels else None

    @cached_property
    def titles(self) -> Titles:
        return Titles.of(self.dataset)

    @cached_property
    def reference(self) -> Reference:
        if self.saved:
            return self.saved
        conventions = Conventions.of(self.dataset, self.predictors.columns)
        return Reference(self.columns, ranges_of(self.predictors), conventions, self.blanking)


def make_vectors(
    dataset: Dataset,
    choices: Mapping[str, Any],
    outcome: bool,
    network: str | Trained | None,
    layer: int | None,
    hold_out: float,
    image_width: int | None,
    projection: Projection | None = None,
    watch: Watcher = unwatched,
) -> Vectors:
    """See `workbench.map` for the parameters. `projection` is the map that will be drawn of them, if any."""
    for key in choices.keys() - set(TABLE_CHOICES):
        raise unknown("option called", key, TABLE_CHOICES)
    if not 0 < hold_out < 100:
        raise WorkbenchError(f"The share held out is {hold_out:g}, but it must be a percentage between 0 and 100.")
    if layer is not None and network is None:
        raise WorkbenchError("A layer belongs to a network. Name one too, such as 'mlp hidden=16,8'.")
    if isinstance(network, Trained):
        choices, outcome = choices_for(network, dataset, choices, outcome, projection)
    study = make_study(dataset, **choices)
    steps = tuple(map(parse_step, study.steps))
    supervised = isinstance(network, str) or any(each.supervised for each in (*steps, projection) if each is not None)
    cohort, has_outcome = _gather(dataset, study, outcome, supervised)
    if projection and projection.supervised and cohort.sample.follow_up is not None:
        raise WorkbenchError(
            "A supervised map needs each patient's class, and a patient who left before the horizon has none. "
            "Draw the map without supervision, or from a network's hidden layer."
        )
    rows = np.union1d(cohort.rows, cohort.unlabelled)
    labelled = np.searchsorted(rows, cohort.rows)
    predictors = cohort.sample.predictors
    if len(cohort.unlabelled):
        predictors = match(dataset, predictors.columns, rows).predictors
    identifiers, columns = cohort.identifiers, predictors.columns
    predictors = unnamed(predictors, identifiers)
    pixels = Pixels.find(dataset.frame, image_width, tuple(predictors.names))
    if pixels and not steps and network is None:
        # Pixels share a unit. Standardising each would blow up the nearly blank ones at the edge.
        inked = set(pixels.columns)
        predictors = replace(predictors, columns=tuple(replace(c, scaled=c.name in inked) for c in predictors.columns))
    sample = replace(cohort.sample, predictors=predictors.take(labelled))
    findings = tuple(each for each in cohort.findings if each.code not in ABOUT_SCORES)
    methods, trained = [step.describe() for step in steps], None
    if supervised:
        train = RandomSplit(train=100 - hold_out).split(cohort)[0].training_rows(len(sample))
        sample, trained = sample.take(train), np.isin(np.arange(len(rows)), labelled[train])
        methods.append(
            f"Whatever used the outcome was fitted on a stratified random {100 - hold_out:g}% of the patients "
            f"({len(train):,} rows), and then applied to the others."
        )
    if projection is not None:
        projection.check(len(sample) if supervised else len(rows))
    fed = predictors
    if network is None:
        encoder = _encoder(steps, sample, sample.predictors if supervised else predictors, study.seed)
        methods.append(ENCODING)
    elif isinstance(network, Trained):
        (encoder, text), (fed, found) = saved_layer(network, layer), as_its_predictors(network, dataset, rows)
        methods, findings = [text], (*found, *findings)
    else:
        with listening(lambda share: watch(MapProgress("Training the network", int(100 * share), 100))):
            encoder, text = trained_layer(network, layer, steps, sample, study.seed)
        methods.append(text)
    encoded, blanking = encoder(fed), Blanking.fitted(steps, sample, study.seed)
    if len(rows) >= FEWEST_ROWS and not np.ptp(encoded.values, axis=0).any():
        raise WorkbenchError(f"The {len(rows):,} rows are alike in every predictor, so nothing tells them apart.")
    if dataset.weights is not None:
        findings += (Finding("weights", "note", "The rows have weights.", "Each is drawn and counted once here."),)
    return Vectors(
        dataset,
        rows + 1,
        blanking.apply(predictors),
        _outcome(cohort, rows + 1) if has_outcome else None,
        encoded,
        encoder,
        trained,
        sample.strata if supervised else None,
        pixels,
        study.steps,
        study.seed,
        findings,
        tuple(methods),
        identifiers,
        columns,
        blanking,
        network.reference if isinstance(network, Trained) else None,
    )


def _gather(dataset: Dataset, study: Study, wanted: bool, needed: bool) -> tuple[Cohort, bool]:
    """The cohort, and whether its outcome is a real one."""
    if not wanted:
        if needed:
            raise WorkbenchError("Supervision, a network and steps such as select all need an outcome.")
        return _without_outcome(dataset, study, ()), False
    try:
        return gather(dataset, study, asking=False), True
    except WorkbenchError:
        if needed or study.merge or study.cut is not None or study.timing:
            raise
        # A mistake in anything but the outcome is raised again here.
        cohort = _without_outcome(dataset, study, (study.target,) if study.target else ())
        spoilt = study.target and dataset.column(study.target).iloc[cohort.rows].nunique() < 2
        if (study.positive or study.task) and not spoilt:
            raise
        reason = Finding("no-outcome", "note", "No column could serve as the outcome, and none is needed here.")
        return replace(cohort, findings=(reason, *cohort.findings)), False


def _without_outcome(dataset: Dataset, study: Study, left_out: tuple[str, ...]) -> Cohort:
    if (rows := len(include(dataset, study, None).rows)) < FEWEST_ROWS:
        raise WorkbenchError(f"Maps and clusters need at least {FEWEST_ROWS} rows, but there are {rows}.")
    cohort = gather_without_outcome(dataset, study.changed(merge={}, cut=None, ignore=study.ignore + left_out))
    if not cohort.sample.predictors.columns:
        raise no_predictor(dataset, cohort.findings, "to describe the patients")
    return cohort


def _outcome(cohort: Cohort, rows: np.ndarray) -> pd.Series:
    values = cohort.outcome.observed(cohort.sample.y, cohort.sample.follow_up)
    return pd.Series(values, cohort.rows + 1, name=cohort.study.target).reindex(rows)


def _encoder(steps: tuple[Step, ...], sample: Sample, everyone: Predictors, seed: int) -> Encoder:
    chain = fit_steps(steps, sample, seed)[0]
    encoding = fit_encoding(chain.apply(everyone))
    return Encoder(Chain((chain, encoding)))
