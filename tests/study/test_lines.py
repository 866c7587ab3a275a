import os
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.registry import DESIGNS, LEARNERS, STEPS, Registry
from workbench.study.lines import parse_candidate, parse_design, parse_step, split_line

FUZZING = bool(os.environ.get("WORKBENCH_FUZZ"))
EVERYTHING = Registry("part", LEARNERS | STEPS | DESIGNS)
VALUES = ["0", "1", "2", "-1", "0.5", "1e400", "1e-320", "nan", "9" * 30, "yes", "linear", "mean", "a", "", "π"]
JOINS = [",", "/", "..", "'", '"', "\\", "|", "=", " ", "\n", "\0"]


@st.composite
def lines(draw):
    """A real name with real options, and values that are near misses."""
    name = draw(st.sampled_from(sorted(EVERYTHING)))
    keys = [*EVERYTHING.look_up(name).model_fields, "nothing"]
    value = st.lists(st.sampled_from(VALUES) | st.sampled_from(JOINS) | st.text(max_size=3), max_size=4).map("".join)
    words = draw(st.lists(st.tuples(st.sampled_from(keys), st.sampled_from(VALUES) | value), max_size=3))
    return " ".join([name, *map("=".join, words)])


@settings(max_examples=10**6 if FUZZING else 300, derandomize=not FUZZING)
@given(st.lists(lines(), min_size=1, max_size=2).map(" | ".join) | st.text())
def test_any_line_is_refused_or_prints_back_as_itself(line):
    for parse in (parse_candidate, parse_step, parse_design):
        parsed = None
        with suppress(WorkbenchError):
            parsed = parse(line)
        if parsed is not None:
            again = parse(parsed.line if parse is parse_candidate else parsed.line())
            assert again == parsed


def test_a_bar_inside_quotes_does_not_end_a_step():
    assert split_line("log columns='a|b' | svm") == ["log columns='a|b'", "svm"]


@pytest.mark.parametrize(
    ("line", "cause"), [("smv", "Did you mean 'svm'"), ("log |", "is empty"), ("svm | mlp", "no step")]
)
def test_a_bad_learner_is_explained(line, cause):
    with pytest.raises(WorkbenchError, match=cause):
        parse_candidate(line)


@pytest.mark.parametrize("name", EVERYTHING)
def test_everything_in_the_registry_has_its_name_and_help_for_each_option(name):
    kind = EVERYTHING.look_up(name)
    assert kind.name == name
    assert kind.title
    assert all(field.description for field in kind.model_fields.values())
