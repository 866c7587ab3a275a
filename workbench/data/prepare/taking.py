"""The words that a join and one row a patient share: `on=id take=last order=taken until=admitted`."""

from collections import Counter
from collections.abc import Collection
from typing import ClassVar, Literal, Self, get_args

from pydantic import Field, model_validator

from workbench.errors import Remedy, listing
from workbench.options import Options, spell

Take = Literal["first", "last", "mean", "min", "max", "count", "any"]
TAKES: tuple[Take, ...] = get_args(Take)
NONE = "none"
OF_ROWS = ("order", "tests", "value", "unit", *TAKES)  # the options that name columns of the rows to be reduced
IN_WORDS = {
    "first": "the first value",
    "last": "the last value",
    "mean": "the mean",
    "min": "the lowest value",
    "max": "the highest value",
    "count": "the number of values",
    "any": "whether there was any",
}


class Taking(Options):
    """How a patient's rows become one."""

    option: ClassVar[str]  # the field of a Reading that holds the line

    on: tuple[str, ...] = Field((), description="The column that holds the patient's number, or several columns.")
    take: tuple[Take, ...] = Field((), description="What to take from a patient's rows.")
    order: str | None = Field(None, description="The date or the number that puts a patient's rows in order.")
    until: str | None = Field(None, description="A column, date or number after which rows do not count, or none.")
    within: float | None = Field(None, gt=0, description="Only rows of so many days before that count.")
    same_day: bool | None = Field(None, description="Whether a row of that very day counts, if times cannot tell.")
    gaps: Literal["skip", "keep"] | None = Field(None, description="Whether first and last pass over empty cells.")
    first: tuple[str, ...] = Field((), description="Columns or tests of which the first value is taken.")
    last: tuple[str, ...] = Field((), description="Those of which the last value is taken.")
    mean: tuple[str, ...] = Field((), description="Those of which the mean is taken.")
    min: tuple[str, ...] = Field((), description="Those of which the lowest value is taken.")
    max: tuple[str, ...] = Field((), description="Those of which the highest value is taken.")
    count: tuple[str, ...] = Field((), description="Those whose values are counted.")
    any: tuple[str, ...] = Field((), description="Those that become yes if any row says yes, or has a value.")
    tests: str | None = Field(None, description="In a table with a row a test, the column that names it; or none.")
    value: str | None = Field(None, description="The column with each test's result.")
    unit: str | None = Field(None, description="The column with each result's unit.")

    @model_validator(mode="after")
    def _window_has_an_end(self) -> Self:
        if self.within is not None and not self.limit:
            raise ValueError("within counts back from a date, so add until=COL")
        return self

    @property
    def limit(self) -> str | None:
        return None if self.until == NONE else self.until

    @property
    def by_column(self) -> dict[str, list[Take]]:
        takes: dict[str, list[Take]] = {}
        for take in TAKES:
            for name in dict.fromkeys(getattr(self, take)):
                takes.setdefault(name, []).append(take)
        return takes

    @property
    def takes(self) -> set[Take]:
        return {*self.take, *(take for take in TAKES if getattr(self, take))}

    @property
    def uses_later_rows(self) -> bool:
        return self.gaps == "skip" or bool({*self.take} - {"first"})

    def spelled_as(self, known: Collection[str], *options: str) -> Self:
        """With the names in these options as a table spells them. Two exports often differ in letter case."""
        exact, uses = set(known), Counter(map(str.casefold, known))
        alike = {name.casefold(): name for name in known if uses[name.casefold()] == 1 and name.casefold() != NONE}

        def spelled(name: str) -> str:
            return name if name in exact else alike.get(name.casefold(), name)

        given = [(option, value) for option in options if (value := getattr(self, option))]
        names = {key: spelled(each) if isinstance(each, str) else tuple(map(spelled, each)) for key, each in given}
        return self.changed(**names)

    def written(self) -> str:
        """The line as it follows its flag."""
        return self.line().removeprefix(self.name).strip()

    def remedy(self, label: str, **changes: object) -> Remedy:
        """The same line with other options, in its place."""
        return Remedy(label, reading=((self.option, self.changed(**changes).written()),))

    def method(self, order: str | None, is_dated: bool) -> str:
        """Sentences on which rows counted and what was taken from them."""
        sentences = []
        if self.limit:
            days = "" if self.within is None else spell(self.within) + (" days" if is_dated else "")
            span = f"in the {days} up to" if days else "up to"
            sentences.append(f"Only rows with {order} {span} {self.limit} were used.")
        by_order = f" by {order}" if order else " in the file"
        words = {take: text + (by_order if take in ("first", "last") else "") for take, text in IN_WORDS.items()}
        if self.take:
            sentences.append(f"From each patient's rows we took {listing(words[take] for take in self.take)}.")
        named = [f"{words[take]} for {listing(names, 50)}" for take in TAKES if (names := getattr(self, take))]
        if named:
            sentences.append(f"We took {'; '.join(named)}.")
        return " ".join(sentences)


class Folding(Taking):
    """With the words for a REDCap export, which may be the table or a file that is joined to it."""

    outcome: tuple[str, ...] = Field((), description="Columns that are taken from all rows, whatever until says.")
    baseline: tuple[str, ...] = Field((), description="REDCap's events that are known when the prediction is made.")
    later: tuple[str, ...] = Field((), description="REDCap's repeating forms that are not known by then.")

    def method(self, order: str | None, is_dated: bool) -> str:
        own = [name for name in self.outcome if name not in self.by_column]
        last = f" The last value was taken for {listing(own)}." if own else ""
        exempt = f" All rows counted for {listing(self.outcome)}." if self.outcome and self.limit else ""
        return super().method(order, is_dated) + last + exempt
