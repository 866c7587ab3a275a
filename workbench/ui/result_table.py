"""The table behind a result. A result from the history or a file does not hold it, so it may have to be asked for."""

from workbench import Dataset, Result, Source, Study
from workbench.api.comparison import Comparison
from workbench.api.studies import plan_again, plan_behind
from workbench.api.tables import Upload
from workbench.errors import WorkbenchError
from workbench.ui.display import explained, notice, plain
from workbench.ui.inputs import kept_files
from workbench.ui.setup import adopt
from workbench.ui.workspace import Workspace, run_again, start_afresh, workspace


def run_key(result: Result) -> str:
    """What tells a run from any other, whatever is done to its report."""
    return f"{result.created}:{result.seconds}"


def table_at_hand(space: Workspace) -> Dataset | None:
    """The table of the result on show, if that has it or if it is the open one."""
    comparison = space.comparison
    assert comparison
    if comparison.plan is None and is_open(space, comparison.result.study):
        comparison.plan = plan_behind(comparison.result, space.dataset, space.test)
    return comparison.plan.cohort.dataset if comparison.plan else None


def is_open(space: Workspace, study: Study) -> bool:
    """Whether the study's tables are the open ones, read in the same way."""
    pairs = [(study.source, space.dataset), *([(study.test, space.test)] if study.test else [])]
    return all(table and _identity(table.source) == _identity(source) for source, table in pairs)


def _identity(source: Source) -> object:
    return source.digests, source.reading


def table_behind(purpose: str) -> Dataset | None:
    """The table of the result on show. If it is not at hand, the page asks for it `to <purpose>`."""
    space = workspace()
    if dataset := table_at_hand(space):
        return dataset
    notice(f"A result does not hold its table. To {purpose}, open the one that it was made from.")
    ask_for_table(space)
    return None


def ask_for_table(space: Workspace) -> None:
    """Once the analyst gives it, it becomes the open table, with the study's settings."""
    assert space.comparison
    result = space.comparison.result
    sources = [source for source in (result.study.source, result.study.test) if source]
    joined = {each.name: each.sha256 for source in sources for each in source.others}
    wanted = [*((each.name, each.sha256) for each in sources), *joined.items()]
    files = [
        file for n, (name, sha256) in enumerate(wanted) for file in kept_files(plain(name), key=f"behind:{n}:{sha256}")
    ]
    if len(files) < len(wanted):
        return
    with explained():
        by_hash = {Upload(*file).digest(sources): file for file in files}  # whichever box each was dropped in
        if lacking := [name for name, sha256 in wanted if sha256 not in by_hash]:
            known = {sha256 for _, sha256 in wanted}
            wrong = next((file[0] for sha256, file in by_hash.items() if sha256 not in known), files[-1][0])
            raise WorkbenchError(
                f"{wrong} is not {lacking[0]}, or it has been changed since. Press Remove, and choose that one."
            )
        files = [by_hash[sha256] for _, sha256 in wanted]
        others = {name: file[1] for name, file in zip(joined, files[len(sources) :], strict=True)}
        dataset, *tests = (Upload(*file, others).open(each.reading) for file, each in zip(files, sources, strict=False))
        test = tests[0] if tests else None
        if result.development:  # it has no settings for the Data page
            space.comparison.plan = plan_behind(result, dataset)
            run_again()
        plan, new = plan_again(result.study, dataset, test), start_afresh(files[0])
        adopt(new, result.study)
        new.dataset, new.test, new.other_files = dataset, test and plan.scored.dataset, others
        new.choices |= {"test-file": files[1:2]} if test else {}
        new.show(Comparison(result, plan), space.run)
        run_again()
