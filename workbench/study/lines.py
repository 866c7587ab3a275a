"""From the lines that an analyst types to learners, steps and designs."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from workbench.errors import WorkbenchError
from workbench.learners.learner import Estimator, Learner
from workbench.learners.score import Score
from workbench.learners.search import parse_learner
from workbench.registry import DESIGNS, LEARNERS, STEPS, WEKA_DESIGNS, Registry
from workbench.steps.only import Only
from workbench.steps.step import Step
from workbench.study.design import Design
from workbench.study.plan import Candidate
from workbench.study.study import VALIDATION
from workbench.weka.filters.names import is_filter, parse_filter
from workbench.weka.schemes import is_scheme, parse_scheme

LearnerChoice = str | Estimator | tuple[str, str | Estimator]  # the last has a name first

LONGEST_LINE = 1_000_000
# Quoted text, or a bar outside it.
QUOTED_OR_BAR = re.compile(r"""'[^']*+'|"(?:\\.|[^"\\])*+"|\|""")
WORD = re.compile(r"""(?:'[^']*+'|"(?:\\.|[^"\\])*+"|\\.|[^\s|])++""")
# An estimator's own text may hold `name=`, so ours comes before it.
NAMED_ESTIMATOR = re.compile(rf"(scikit-learn name={WORD.pattern}) (.*)", re.DOTALL)
LONGEST_NAME = 60


def parse_step(line: str) -> Step:
    name = _name(line)
    if name.casefold() == Only.name:
        raise WorkbenchError(
            "The step only belongs to one learner, as in 'only columns=a,b | logistic'. "
            "To give every learner fewer predictors, ignore the others."
        )
    return parse_filter(line) if is_filter(line) else STEPS.look_up(name).parse(line)


def parse_design(line: str, preset: str | None = None) -> Design:
    if line == VALIDATION:
        raise WorkbenchError(
            "This is the validation of a saved model, in which nothing is fitted. To repeat it, validate again."
        )
    return (WEKA_DESIGNS if preset == "weka" else DESIGNS).look_up(_name(line)).parse(line)


def parse_candidate(line: str, steps: Sequence[Step] = ()) -> Candidate:
    """A learner, with any steps of its own before it (`select k=20 | svm`) and any name, behind the shared ones."""
    if _name(line) == "scikit-learn":
        from workbench.learners.adapter import Adapter

        if named := NAMED_ESTIMATOR.match(line.strip()):
            return _named(Candidate.of(Adapter.parse(named[2]), shared=steps), without_name(named[1])[1])
        return Candidate.of(Adapter.parse(line), shared=steps)
    unnamed, name = without_name(line)
    *step_lines, last = split_line(unnamed)
    own = [Only.parse(each) if _name(each).casefold() == Only.name else parse_step(each) for each in step_lines]
    return _named(Candidate.of(_learner(last), own, steps), name)


def _named(candidate: Candidate, name: str | None) -> Candidate:
    if name is None:
        return candidate
    if name in LEARNERS and name != candidate.learner.name:
        raise WorkbenchError(f"'{name}' is another kind of learner, so it cannot name this one. Choose another name.")
    line = with_name(candidate.line, name)
    if (kind := candidate.learner.name) == "scikit-learn":
        line = with_name(kind, name) + candidate.line.removeprefix(kind)
    return replace(candidate, name=name, title=name, line=line, is_named=True)


def _learner(line: str) -> Learner:
    if is_scheme(line):
        return parse_scheme(line)
    kind = Registry(LEARNERS.noun, LEARNERS | {Score.name: "learners.score:Score"}).look_up(_name(line))
    return Score.parse(line) if kind is Score else parse_learner(kind, line)  # a column's name may hold a slash


def as_candidate(choice: LearnerChoice, steps: Sequence[Step] = ()) -> Candidate:
    """A learner that is given as its line or as a scikit-learn estimator."""
    if isinstance(choice, str):
        return parse_candidate(choice, steps)
    if isinstance(choice, tuple) and len(choice) == 2 and isinstance(choice[0], str):
        return _named(as_candidate(choice[1], steps), without_name(with_name("learner", choice[0]))[1])
    # Imported late, since lines alone need nothing of scikit-learn.
    from workbench.learners.adapter import Adapter
    from workbench.learners.estimator import LearnerEstimator

    # One of ours runs as itself, and so keeps patients whole while it tunes, and can be saved.
    if isinstance(choice, LearnerEstimator):
        return Candidate.of(choice.learner(), choice.preprocessing, steps)
    return Candidate.of(Adapter.of(choice), shared=steps)


def as_line_if_one(choice: LearnerChoice) -> LearnerChoice:
    """A name with a line is itself a line."""
    match choice:
        case (str(name), str(line)):
            return with_name(line, name)
    return choice


def split_line(line: str) -> list[str]:
    """The parts of a line between its bars."""
    _name(line)
    bars = [match.start() for match in QUOTED_OR_BAR.finditer(line) if match[0] == "|"]
    return [line[start + 1 : end].strip() for start, end in zip([-1, *bars], [*bars, len(line)], strict=True)]


def without_name(line: str) -> tuple[str, str | None]:
    """A learner's line less its `name=`, and the name. Weka's flags and quotes stay as they were typed."""
    start = len(line.rstrip()) - len(split_line(line)[-1])
    words = [word for word in WORD.finditer(line, start) if word[0].casefold().startswith("name=")]
    if not words:
        return line, None
    if words[1:]:
        raise WorkbenchError(f"In '{line}', name is set twice. Keep one.")
    try:
        name = " ".join("".join(shlex.split(words[0][0][len("name=") :])).split())
    except ValueError:
        raise WorkbenchError(f"In '{line}', put the name in double quotes: name=\"Doctor's model\".") from None
    if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise WorkbenchError(f"A learner's name must have from 1 to {LONGEST_NAME} printable characters.")
    return f"{line[: words[0].start()].rstrip()}{line[words[0].end() :]}".strip(), name


def with_name(line: str, name: str | None) -> str:
    return line if name is None else f"{line} name={shlex.quote(name)}"


def _name(line: str) -> str:
    if len(line) > LONGEST_LINE:
        raise WorkbenchError(f"A line of {len(line):,} characters is too long. The limit is {LONGEST_LINE:,}.")
    if not line.strip():
        raise WorkbenchError("A learner, step or design is empty. Write its name, then its options: svm kernel=linear")
    return line.split(maxsplit=1)[0]
