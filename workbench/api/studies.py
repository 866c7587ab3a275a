"""Opening a saved study, and running it again."""

from dataclasses import replace
from pathlib import Path

from workbench.api.comparison import Comparison
from workbench.api.tables import Table, as_studied, new_dataset, with_derived
from workbench.data.dataset import Dataset, OtherFile, Source
from workbench.data.prepare.other_files import place_of
from workbench.disk.archive import Saved
from workbench.errors import Finding, WorkbenchError
from workbench.store import study_file
from workbench.study.lines import parse_design
from workbench.study.new_cohort import new_cohort
from workbench.study.plan import Plan
from workbench.study.planning import make_plan
from workbench.study.result import Result
from workbench.study.runner import Watcher, run_plan, since
from workbench.study.study import Study
from workbench.study.validation import validation_plan


def open_study(path: Saved, data: Table | None = None, test: Table | None = None) -> Comparison:
    """A saved comparison, without refitting.

    path: A .wbstudy file's path, or its bytes.
    data: Its table. With that, views that need one can be added.
    test: Its test file, if it has one.
    """
    result = study_file.open_study(path)
    return Comparison(result, None if data is None else plan_behind(result, data, test))


def run(
    path: str | Path,
    data: Table | None = None,
    test: Table | None = None,
    *,
    allow_changed: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    watch: Watcher | None = None,
) -> Comparison:
    """Fit a saved study afresh. Its tables are looked for where they were, and then beside the study.

    path: A .wbstudy file.
    data: Its table, if that is elsewhere.
    test: Its test file, if that is elsewhere.
    allow_changed: Go on even if the data has changed.
    jobs: How many cores to use. By default, all.
    scheduler: The address of a Dask cluster for the folds.
    watch: Called as folds finish.
    """
    saved = study_file.open_study(path)
    parse_design(saved.study.design, saved.study.preset)  # refuses a validation, before its table is looked for
    plan = plan_again(saved.study, data, test, allow_changed, Path(path).parent)
    result = since(saved, run_plan(plan, jobs, scheduler, watch=watch))
    if _digests(plan.study) != _digests(saved.study):
        changed = Finding("changed-data", "note", "This repeats a saved study on data that has changed since.")
        result = replace(result, findings=(*result.findings, changed))
    return Comparison.finished(replace(result, report=saved.report), plan)


def plan_behind(result: Result, data: Table, test: Table | None = None) -> Plan:
    """The Plan of a comparison or a validation, from the very tables that it was made on."""
    if (development := result.development) is None:
        return plan_again(result.study, data, test)
    source = result.study.source
    dataset = new_dataset(
        _table(source, data, False, None, "--data"), development.reference, None, development.asked.use
    )
    return validation_plan(development, new_cohort(development, dataset).cohort)


def plan_again(
    study: Study,
    data: Table | None,
    test: Table | None = None,
    allow_changed: bool = False,
    folder: Path | None = None,
) -> Plan:
    dataset = _table(study.source, data, allow_changed, folder, "--data")
    test_set = with_derived(dataset, _table(study.test, test, allow_changed, folder, "--test")) if study.test else None
    return make_plan(dataset, study.changed(source=dataset.source, test=test_set and test_set.source), test_set)


def _digests(study: Study) -> list[tuple[str, ...]]:
    return [source.digests for source in (study.source, study.test) if source]


def _table(source: Source, given: Table | None, allow_changed: bool, folder: Path | None, option: str) -> Dataset:
    folders = [folder] if folder else []
    if given is None and (given := place_of(source, folders)) is None:
        raise WorkbenchError(
            f"Cannot find the study's table {source.path or source.name}. Say where it is with {option}."
        )
    dataset = as_studied(given, source, folders)
    if not allow_changed:
        _check_unchanged(source, dataset.source)
    return dataset.as_read_for(source)


def _check_unchanged(saved: Source, now: Source) -> None:
    files: list[tuple[Source | OtherFile, Source | OtherFile]] = [
        (saved, now),
        *zip(saved.others, now.others, strict=False),
    ]
    for was, found in files:
        if found.sha256 != was.sha256:
            made_from = "it" if found.name == was.name else was.name
            raise WorkbenchError(
                f"{found.name} has changed since the study was made from {made_from}, so the result would "
                "differ. Give the original file, or run it with --allow-changed."
            )
