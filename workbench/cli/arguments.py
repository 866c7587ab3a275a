"""The arguments that several commands share, each declared once.

A command that annotates a parameter with one of the groups here gets all of that group's options.
"""

import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.data.dataset import Dataset

File = Annotated[Path, Argument(metavar="FILE", help="A table of patients: ARFF, CSV, Excel, SPSS and others.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON and nothing else.")]
Jobs = Annotated[int | None, Option(metavar="N", help="How many cores to use. By default, all.")]
TestFile = Annotated[Path | None, Option(metavar="FILE", help="Score on this file, not by cross-validation.")]
Overwrite = Annotated[
    bool, Option("--overwrite", help="Replace a file even if the workbench did not write it, or it has been changed.")
]
Texts = list[str] | None


@dataclass
class ReadingOptions:
    separator: Annotated[str | None, Option(metavar="CHAR", help="The character between values, or 'tab'.")] = None
    header_row: Annotated[int | None, Option(metavar="N", help="The row that names the columns; 0 for none.")] = None
    sheet: Annotated[str | None, Option(metavar="NAME", help="The sheet of a workbook.")] = None
    decimal: Annotated[str | None, Option(metavar="MARK", help="The decimal mark: . or ,")] = None
    dates: Annotated[str | None, Option(metavar="ORDER", help="day-first or month-first.")] = None
    encoding: Annotated[str | None, Option(metavar="NAME", help="The text encoding, such as cp1253.")] = None
    beyond_limits: Annotated[
        str | None, Option(metavar="HOW", help="Read a lab value such as <5 as the limit, half or missing.")
    ] = None
    kinds: Annotated[
        Texts, Option("--type", metavar="COL=TYPE", help="Read a column as number, category, text or date.")
    ] = None

    def fields(self) -> dict[str, Any]:
        """The fields of a Reading."""
        separator = "\t" if self.separator in ("tab", r"\t") else self.separator
        return _given(asdict(self) | {"separator": separator, "kinds": pairs(self.kinds, "--type", "COLUMN=TYPE")})

    def load(self, path: Path) -> "Dataset":
        from workbench.api.tables import load

        return load(path, **self.fields())


@dataclass
class TableOptions:
    target: Annotated[str | None, Option(metavar="COL", help="The outcome column.")] = None
    positive: Annotated[str | None, Option(metavar="LABEL", help="The class that has the condition.")] = None
    task: Annotated[str | None, Option(metavar="KIND", help="Take the outcome as 'classes' or a 'number'.")] = None
    merge: Annotated[Texts, Option(metavar="OLD=NEW", help="Rename a class; those with one name are merged.")] = None
    cut: Annotated[float | None, Option(metavar="VALUE", help="Cut a numeric outcome into two classes.")] = None
    filters: Annotated[Texts, Option("--filter", metavar="RULE", help="Keep rows that meet it: 'age >= 18'.")] = None
    group: Annotated[str | None, Option(metavar="COL", help="The column that tells one patient's rows.")] = None
    ignore: Annotated[Texts, Option(metavar="COL", help="A column that is not a predictor.")] = None
    keep: Annotated[Texts, Option(metavar="COL", help="Keep a column that the audit would leave out.")] = None
    categories: Annotated[Texts, Option("--category", metavar="COL", help="A column whose numbers are codes.")] = None
    accept: Annotated[Texts, Option(metavar="COL", help="Accept a give-away as fair to use.")] = None
    steps: Annotated[Texts, Option("--step", metavar="SPEC", help="A preprocessing step: 'select k=20'.")] = None
    seed: Annotated[int | None, Option(metavar="S", help="Fixes every random choice. By default, 1.")] = None

    def fields(self) -> dict[str, Any]:
        """The fields of a Study."""
        return _given(asdict(self) | {"merge": pairs(self.merge, "--merge", "OLD=NEW")})


@dataclass
class DesignOptions:
    preset: Annotated[str | None, Option(metavar="weka", help="Use Weka's folds, classes and learners.")] = None
    design: Annotated[
        str | None,
        Option(metavar="SPEC", help="kfold, loo, 'split train=70', 'site column=COL' or 'time column=COL'."),
    ] = None
    folds: Annotated[int | None, Option(metavar="K", help="Folds of cross-validation. Usually 10.")] = None
    repeats: Annotated[int | None, Option(metavar="R", help="Repeats. By default 5 under 1,000 rows, else 1.")] = None
    threshold: Annotated[
        str | None, Option(metavar="RULE", help="A risk, youden, sensitivity=0.9 or specificity=0.9. By default, 0.5.")
    ] = None

    def fields(self) -> dict[str, Any]:
        """Keywords of `compare`."""
        return _given(asdict(self))


def pairs(words: Texts, option: str, form: str) -> dict[str, str] | None:
    """`a=b` words as a mapping. The last = parts them, since a name may hold one."""
    for word in words or ():
        if "=" not in word:
            raise WorkbenchError(f"{option} is '{word}', but it must be written as {form}.")
    return {key: value for key, _, value in (word.rpartition("=") for word in words)} if words else None


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """The command as typer must see it: with each group's options in place of the group."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {name: each.annotation for name, each in own.items() if is_dataclass(each.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [each for name, each in own.items() if name not in groups]
    flat += [each for parameters in members.values() for each in parameters.values()]

    @wraps(command)
    def expanded(**values: Any) -> None:
        built = {name: group(**{key: values.pop(key) for key in members[name]}) for name, group in groups.items()}
        command(**values, **built)

    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in flat])
    expanded.__signature__ = signature  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in flat}
    return expanded
