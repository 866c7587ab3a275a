import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.errors import WorkbenchError
from workbench.registry import SCHEMES
from workbench.weka.schemes import is_scheme, parse_scheme

F = "weka.classifiers.functions."
SMO_36 = f'{F}SMO -C 1.0 -L 0.001 -P 1.0E-12 -N 0 -V -1 -W 1 -K "{F}supportVector.PolyKernel -C 250007 -E 1.0"'
SMO_38 = (
    f'{F}SMO -C 1.0 -L 0.001 -P 1.0E-12 -N 0 -V -1 -W 1 -K "{F}supportVector.PolyKernel -E 1.0 -C 250007" '
    f'-calibrator "{F}Logistic -R 1.0E-8 -M -1 -num-decimal-places 4"'
)


@pytest.mark.parametrize(
    ("line", "label"),
    [
        (SMO_36, "SMO"),
        (SMO_38, "SMO"),
        (f"{SMO_38} -M -batch-size 50 -output-debug-info -do-not-check-capabilities", "SMO -M"),
        (f"Scheme:       {SMO_38}\r\n", "SMO"),
        (f"Scheme:{F}MultilayerPerceptron -L 0.3 -M 0.2 -N 500 -V 0 -S 0 -E 20 -H a", "MultilayerPerceptron"),
        (f'{F}MultilayerPerceptron -H "4, 3" -R -D', "MultilayerPerceptron -H 4,3 -D"),
        (f"{F}RBFNetwork -B 2 -S 1 -R 1.0E-8 -M -1 -W 0.1", "RBFNetwork"),
        (f"{F}Logistic -R 1.0E-8 -M -1 -num-decimal-places 4", "Logistic"),
        ("weka.classifiers.rules.ZeroR ", "ZeroR"),
        ("SMO –C 10 –K “RBFKernel –G 0.5”", 'SMO -C 10 -K "RBFKernel -G 0.5"'),
        (
            "functions.SMO '-C 2.0 -K \\\"functions.supportVector.RBFKernel -G 0.01\\\"' -658588",
            "SMO -C 2 -K RBFKernel",
        ),
        ("rules.ZeroR '' 48055541465867954", "ZeroR"),
    ],
)
def test_a_pasted_line_gets_a_short_label_and_prints_back(line, label):
    assert is_scheme(line)
    learner = parse_scheme(line)
    assert learner.label() == label
    assert parse_scheme(learner.line()) == parse_scheme(label) == learner


def test_the_line_is_spelled_as_weka_spells_it():
    assert parse_scheme("SMO").line() == SMO_36.replace("-C 250007 ", "")


@pytest.mark.parametrize("line", ["logistic", "smo", "svm C=1", "mlp hidden=3", "", "MO", "select k=2"])
def test_our_own_lines_are_not_claimed(line):
    assert not is_scheme(line)


@pytest.mark.parametrize(
    ("line", "named"),
    [
        ("weka.classifiers.trees.LMT -I -1", "LMT' is not available"),
        (f'SMO -K "{F}supportVector.Puk -O 1.0"', "Puk' is not available"),
        ("SMO -M -V 5", "SMO -V .* not available"),
        ('SMO -M -calibrator "weka.classifiers.bayes.NaiveBayes"', "-calibrator .*NaiveBayes"),
        ('SMO -M -calibrator "Logistic -R 5"', "-calibrator"),
        ("SMO -no-checks", "-no-checks"),
        ('SMO -N 1 -K "PolyKernel -E 0.5"', "-N must be 0"),
        ("SMO -C 0", "SMO -C: .*greater than 0"),
        ("SMO -L 0.5", "SMO -L: "),
        ("SMO -C", "-C needs a value"),
        ("SMO -C 1 -C 2", "-C is set twice"),
        ("SMO C=1", "no option 'C=1'. Its options are -C"),
        ('SMO -K "RBFKernel -G x"', "RBFKernel -G: "),
        ('SMO -K "RBFKernel', "no closing quotation"),
        ("MultilayerPerceptron -G", "-G .* not available"),
        ("MultilayerPerceptron -H 3,0", "-H: "),
        ("Logistic -C", "conjugate gradient"),
        ("J48 -C 0.1/0.25", "J48 -C is '0.1/0.25', but Weka's options take one value each"),
        ('SMO -K "RBFKernel -G 0.01..1"', "take one value each"),
        ("ZeroR -R 1", "no option '-R'"),
    ],
)
def test_what_we_lack_is_refused_by_name(line, named):
    assert is_scheme(line)
    with pytest.raises(WorkbenchError, match=named):
        parse_scheme(line)


WORDS = [*SMO_38.split(), *"-M -H -B -D -E -G -I -S ' \" \\ a,2 0 1e999 nan -0.0 2 PolyKernel RBFKernel".split()]  # noqa: SIM905


@settings(max_examples=600)
@given(
    st.sampled_from([*SCHEMES, "Scheme:", "weka."]), st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=7)
)
def test_any_line_is_refused_or_prints_back(name, words):
    try:
        learner = parse_scheme(" ".join([name, *words]))
    except WorkbenchError:
        return
    assert parse_scheme(learner.line()) == parse_scheme(learner.label()) == learner
    assert learner.line() in learner.describe()


def test_telling_a_scheme_imports_nothing_heavy():
    script = "import sys, workbench.weka.schemes; sys.exit(bool({'numpy', 'numba', 'pydantic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
