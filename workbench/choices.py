"""The options of a Study and of reading a file, each declared once.

A field here gives its flag, its keyword, its widget, its line in a report, its word in the offered command and script,
and its row in a comparison of runs. `workbench --help` reads this file, so it imports neither pydantic nor pandas.
"""

from dataclasses import dataclass, replace
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, Literal, Union, get_args, get_origin

from workbench.errors import WorkbenchError

if TYPE_CHECKING:  # the fields are only ever used as those of a Record, whose constructor they shape
    from pydantic import BaseModel as Fields
else:
    Fields = object

Kind = Literal["number", "category", "text", "date"]
Tab = Literal["Learners", "Validation", "Preprocessing", "Rows and columns", "Outcome"]
COLUMN = "COL"
HOLD_OUT = 30.0


@dataclass(frozen=True, eq=False)
class Option:
    """What a field is called and what it does. With the metavar COL, the app offers the table's columns."""

    title: str
    metavar: str
    help: str
    tab: Tab = "Rows and columns"  # of the app. Those under Outcome are emptied when another outcome is chosen
    flag: str = ""  # where it is not the field's name, as when it names one of several values
    scoring: bool = False  # it bears on how learners are scored, so maps and clusters do not take it
    guessed: bool = False  # the readers work it out, and the app offers it only for a file to which it applies
    prepares: bool = False  # it changes the table that was read, and the app has a place of its own for it
    least: float | None = None
    most: float | None = None
    # These come from the field itself.
    name: str = ""
    type: Any = None
    default: Any = None

    def parsed(self, typed: Any) -> Any:
        """The field's value, from what was typed after its flags."""
        if get_origin(self.type) is not dict:
            return "\t" if self.metavar == "CHAR" and typed in ("tab", r"\t") else typed
        for word in typed:
            if "=" not in word:
                raise WorkbenchError(f"{self.flag} is '{word}', but it must be written as {self.metavar}.")
        return dict(word.rpartition("=")[::2] for word in typed)  # at the last =, since a name may hold one

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        from pydantic import Field

        return handler.generate_schema(Annotated[source, Field(ge=self.least, le=self.most)])


class ReadingFields(Fields):
    separator: Annotated[
        str | None, Option("Separator", "CHAR", "The character between values, or 'tab'.", guessed=True)
    ] = None
    header_row: Annotated[
        int | None,
        Option("Header row", "N", "The line or row that names the columns; 0 for none.", guessed=True, least=0),
    ] = None
    sheet: Annotated[str | None, Option("Sheet", "NAME", "The sheet of a workbook.", guessed=True)] = None
    decimal: Annotated[
        Literal[".", ","] | None, Option("Decimal mark", "MARK", "The decimal mark: . or ,", guessed=True)
    ] = None
    dates: Annotated[
        Literal["day-first", "month-first"] | None,
        Option("Dates", "ORDER", "How to read 01/02/2024: day-first or month-first.", guessed=True),
    ] = None
    encoding: Annotated[
        str | None, Option("Encoding", "NAME", "The text encoding, such as utf-8 or cp1253.", guessed=True)
    ] = None
    beyond_limits: Annotated[
        Literal["limit", "half", "missing"] | None,
        Option(
            "Lab values beyond a limit",
            "HOW",
            "Read a lab value such as <5 as the limit, half or missing.",
            guessed=True,
        ),
    ] = None
    hidden_rows: Annotated[
        Literal["use", "leave-out"] | None,
        Option("Hidden rows", "HOW", "For rows that a sheet hides or filters out: use or leave-out.", guessed=True),
    ] = None
    image_size: Annotated[
        str | None,
        Option(
            "Image size",
            "SIZE",
            "Scale images to this many pixels a side, or to 48x32. By default 32, unless they are small and alike.",
            guessed=True,
        ),
    ] = None
    image_colour: Annotated[
        Literal["grey", "colour"] | None, Option("Image colour", "HOW", "Take images as grey or colour.", guessed=True)
    ] = None
    image_window: Annotated[
        str | None,
        Option(
            "Image window",
            "RANGE",
            "For images of over 8 bits, the values of black and white: '0 to 4095', or 'each' for each image's own.",
            guessed=True,
        ),
    ] = None
    image_column: Annotated[
        str | None, Option("Image column", "NAME", "The column that names each row's image, or 'none'.", guessed=True)
    ] = None
    damaged_images: Annotated[
        Literal["refuse", "leave-out"] | None,
        Option("Damaged images", "HOW", "For images that cannot be read or found: refuse or leave-out.", guessed=True),
    ] = None
    kinds: Annotated[
        dict[str, Kind],
        Option("Types of columns", "COL=TYPE", "Read a column as number, category, text or date.", flag="--type"),
    ] = {}  # noqa: RUF012 - each record gets a copy
    codebook: Annotated[
        str | None,
        Option("Codebook", "FILE", "Labels, units and value labels: a table, or a REDCap dictionary.", prepares=True),
    ] = None
    describe: Annotated[
        tuple[str, ...],
        Option(
            "Descriptions",
            "SPEC",
            "Change a column's entry in the codebook: \"sex label='Sex at birth' values='1=male|2=female'\".",
            prepares=True,
        ),
    ] = ()
    one_row: Annotated[
        str | None,
        Option("One row a patient", "SPEC", "Fold repeated visits: 'on=id take=first order=visit'.", prepares=True),
    ] = None
    join: Annotated[
        tuple[str, ...],
        Option(
            "Joins",
            "SPEC",
            "Add another file's columns: 'labs.csv on=id take=last order=taken until=admitted'.",
            prepares=True,
        ),
    ] = ()
    derive: Annotated[
        tuple[str, ...],
        Option("Derived columns", "FORMULA", "Add a column: 'bmi = weight / (height / 100) ^ 2'.", prepares=True),
    ] = ()


class StudyFields(Fields):
    target: Annotated[str | None, Option("Outcome", COLUMN, "The column to predict.")] = None
    positive: Annotated[
        str | None, Option("Positive class", "LABEL", "The class that has the condition.", "Outcome")
    ] = None
    task: Annotated[
        Literal["classes", "number"] | None,
        Option("Kind of outcome", "KIND", "Take the outcome as 'classes' or a 'number'.", "Outcome"),
    ] = None
    merge: Annotated[
        dict[str, str],
        Option("Merged classes", "OLD=NEW", "Rename a class; those with one name are merged.", "Outcome"),
    ] = {}  # noqa: RUF012 - each record gets a copy
    cut: Annotated[
        float | None,
        Option("Outcome cut at", "VALUE", "Make two classes of a number: under this, and from it up.", "Outcome"),
    ] = None
    follow_up: Annotated[
        str | None,
        Option(
            "Follow-up time",
            COLUMN,
            "How long each patient was followed, or the date on which that ended. The outcome then says how it ended.",
            "Outcome",
        ),
    ] = None
    follow_up_from: Annotated[
        str | None, Option("Start of follow-up", COLUMN, "Where follow-up ends on a date, its first date.", "Outcome")
    ] = None
    horizon: Annotated[
        float | None,
        Option(
            "Horizon", "TIME", "Predict the risk by this time, in the follow-up's unit. Dates give days.", "Outcome"
        ),
    ] = None
    competing: Annotated[
        tuple[str, ...],
        Option(
            "Competing events", "LABEL", "A value of the outcome, or COL=VALUE, that rules the event out.", "Outcome"
        ),
    ] = ()
    censored: Annotated[
        tuple[str, ...],
        Option(
            "Censoring", "LABEL", "A value of the outcome that only ends follow-up, where that is not plain.", "Outcome"
        ),
    ] = ()
    filters: Annotated[
        tuple[str, ...], Option("Filters", "RULE", "Keep the rows that meet it: 'age >= 18'.", flag="--filter")
    ] = ()
    group: Annotated[
        str | None,
        Option(
            "Patient column",
            COLUMN,
            "Rows with the same value here are one patient's, and are never split between training and test.",
            "Validation",
        ),
    ] = None
    ignore: Annotated[tuple[str, ...], Option("Columns to leave out", COLUMN, "A column that is not a predictor.")] = ()
    keep: Annotated[
        tuple[str, ...],
        Option("Columns to keep", COLUMN, "A predictor to keep, though it looks like an identifier, a date or text."),
    ] = ()
    categories: Annotated[
        tuple[str, ...],
        Option("Numbers that are codes", COLUMN, "A column whose numbers are categories.", flag="--category"),
    ] = ()
    accept: Annotated[
        tuple[str, ...],
        Option("Accepted", COLUMN, "Accept a give-away as fair to use: its column, or a finding's code."),
    ] = ()
    learners: Annotated[
        tuple[str, ...],
        Option("Learners", "SPEC", "'svm C=1', or a line from Weka.", "Learners", "--learner", scoring=True),
    ] = ()
    reference: Annotated[
        str | None,
        Option(
            "Reference learner",
            "NAME",
            "The learner that the others are set against. By default an existing score, or else the one with the "
            "fewest predictors of its own.",
            "Learners",
            scoring=True,
        ),
    ] = None
    steps: Annotated[
        tuple[str, ...], Option("Steps", "SPEC", "A preprocessing step: 'select k=20'.", "Preprocessing", "--step")
    ] = ()
    design: Annotated[
        str,
        Option(
            "Design",
            "SPEC",
            "kfold, loo, 'split train=70', 'site column=COL' or 'time column=COL'.",
            "Validation",
            scoring=True,
        ),
    ] = "kfold"
    threshold: Annotated[
        str | None,
        Option(
            "Threshold",
            "RULE",
            "A risk, prevalence, youden, sensitivity=0.9 or specificity=0.9. By default 0.5, or for a rare outcome "
            "its prevalence.",
            "Validation",
            scoring=True,
        ),
    ] = None
    preset: Annotated[
        Literal["weka"] | None, Option("Preset", "weka", "Use Weka's folds, classes and learners.", scoring=True)
    ] = None
    seed: Annotated[
        int,
        Option("Seed", "S", "Fixes every random choice. By default, 1.", "Validation", least=0, most=2**31 - 1),
    ] = 1


class _Counts:
    """Short ways to set the options of the design kfold."""

    folds: Annotated[int | None, Option("Folds", "K", "Folds of cross-validation. Usually 10.")] = None
    repeats: Annotated[int | None, Option("Repeats", "R", "Repeats. By default 5 under 1,000 rows, else 1.")] = None


class _Vectors:
    """What maps and clusters describe each patient by."""

    outcome: Annotated[bool, Option("Outcome", "", "Whether the table has one. If not, every column is used.")] = True
    network: Annotated[
        str | None, Option("Network", "SPEC", "Use a hidden layer of, say, 'mlp hidden=16', 'cnn' or a .wbmodel.")
    ] = None
    layer: Annotated[int | None, Option("Hidden layer", "N", "Which hidden layer. By default, the last.")] = None
    hold_out: Annotated[
        float, Option("Held out (%)", "PERCENT", "Patients whose outcome supervision never sees. By default, 30.")
    ] = HOLD_OUT
    image_width: Annotated[
        int | None,
        Option("Image width", "N", "Where the predictors are the pixels of images, how many make one line.", least=1),
    ] = None


def value_type(annotation: Any) -> Any:
    """A field's type without its None and its constraints."""
    if get_origin(annotation) in (Union, UnionType, Annotated):
        return value_type(next(arm for arm in get_args(annotation) if arm is not type(None)))
    return annotation


def _options_of(fields: type) -> dict[str, Option]:
    options = {}
    for name, annotation in fields.__annotations__.items():
        [option] = annotation.__metadata__
        flag = option.flag or f"--{name.replace('_', '-')}"
        options[name] = replace(option, name=name, flag=flag, type=value_type(annotation), default=vars(fields)[name])
    return options


READING_OPTIONS, STUDY_OPTIONS = _options_of(ReadingFields), _options_of(StudyFields)
COUNT_OPTIONS, VECTOR_OPTIONS = _options_of(_Counts), _options_of(_Vectors)
PREPARING = [name for name, option in READING_OPTIONS.items() if option.prepares]
# The fields that shape the table, which maps and clusters take too, and those among them that belong to one outcome.
TABLE_CHOICES = [name for name, option in STUDY_OPTIONS.items() if not option.scoring]
OUTCOME_CHOICES = [name for name, option in STUDY_OPTIONS.items() if option.tab == "Outcome"]
