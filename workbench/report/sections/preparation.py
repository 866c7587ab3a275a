"""How the table was made from its files: in words, in the flow of rows, and by its files' hashes."""

from workbench.data.dataset import Change, Source
from workbench.errors import counted
from workbench.measures.patients import FEWEST_SHOWN
from workbench.report.flow import Box
from workbench.report.privacy import Flow
from workbench.study.study import Study
from workbench.views.kit.wording import sentences


def preparation(study: Study) -> str:
    methods = [change.method for change in study.source.changes]
    return sentences(*methods, "The test set was prepared in the same way" if methods and study.test else "")


def first_boxes(flow: Flow, title: str) -> list[Box]:
    """The boxes from the file to the table. The last has this `title`, and says what was added on the way."""
    source, stages = flow.source, _row_stages(flow.source)
    made = f"{counted(len(source.derived), 'column')} derived"
    table = Box(title, [made] if source.derived else [])
    if not stages:
        return [Box(title, [source.name, *table.lines], starts=True)]
    file = Box(f"{_rows(flow, stages[0].rows_before)} records in the file", [source.name], starts=True)
    return [file, *(Box(each.title, _lines(flow, each)) for each in stages), table]


def flow_counts(flow: Flow, of: str = "") -> list[tuple[str, int]]:
    stages = _row_stages(flow.source)
    counts = [
        (f"{of}{each.title}: {_lower(what)}", count)
        for each in stages
        for what, count in each.counts.items()
        if not flow.hides_counts(each)
    ]
    return [(f"{of}in the file", stages[0].rows_before), *counts] if stages and not flow.hides(*flow.left_out) else []


def hashes(source: Source, title: str) -> list[tuple[str, str]]:
    rows = [(title, source.name), (f"{title}'s SHA-256", source.sha256)]
    return rows + [(f"SHA-256 of {each.name}", each.sha256) for each in source.others]


def _row_stages(source: Source) -> list[Change]:
    return [change for change in source.changes if change.option in ("one_row", "join")]


def _rows(flow: Flow, rows: int) -> str:
    return flow.told(*flow.whole) if rows == sum(flow.whole) else f"{rows:,}"


def _lines(flow: Flow, change: Change) -> list[str]:
    folded = [f"{change.rows_before:,} records became {_rows(flow, change.rows_after)}"]
    hiding = flow.hides_counts(change)
    counts = [f"{_lower(what)} (n\xa0{_shown(count, hiding)})" for what, count in change.counts.items()]
    return (folded if change.rows_before != change.rows_after else []) + counts


def _shown(count: int, hiding: bool) -> str:
    """Beside a small count the others are rounded, or a subtraction would give it away."""
    if not hiding:
        return f"=\xa0{count:,}"
    return f"<\xa0{FEWEST_SHOWN}" if count < FEWEST_SHOWN else f"≈\xa0{(count + 5) // 10 * 10:,}"


def _lower(text: str) -> str:
    return text[:1].lower() + text[1:]
