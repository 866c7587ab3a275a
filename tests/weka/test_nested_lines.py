"""Schemes inside schemes. The full lines are as Weka 3.9 prints them."""

import pytest

from workbench.errors import WorkbenchError
from workbench.weka.schemes import parse_scheme

W = "weka.classifiers."
IBK = rf'{W}lazy.IBk -K 3 -W 0 -A "weka.core.neighboursearch.LinearNNSearch -A \"weka.core.EuclideanDistance -R first-last\""'  # noqa: E501
VOTE = (
    rf'{W}meta.Vote -S 1 -B "{W}trees.J48 -C 0.25 -M 2" -B "{W}bayes.NaiveBayes " -B "{W}lazy.IBk -K 3 -W 0 '
    r'-A \"weka.core.neighboursearch.LinearNNSearch -A \\\"weka.core.EuclideanDistance -R first-last\\\"\"" -R AVG'
)
BAGGING = f"{W}meta.Bagging -P 100 -S 1 -num-slots 1 -I 10 -W "
BOOSTING = f"{W}meta.AdaBoostM1 -P 100 -S 1 -I 10 -W "
NET = (
    f"{W}bayes.BayesNet -D -Q {W}bayes.net.search.local.K2 -- -P 1 -S BAYES "
    f"-E {W}bayes.net.estimate.SimpleEstimator -- -A 0.5"
)
SHORT_VOTE = 'Vote -B J48 -B NaiveBayes -B "IBk -K 3"'


@pytest.mark.parametrize(
    ("line", "label"),
    [
        (f"{W}bayes.NaiveBayes -K", "NaiveBayes -K"),
        (IBK, "IBk -K 3"),
        (IBK.replace("Euclidean", "Manhattan"), 'IBk -K 3 -A "LinearNNSearch -A ManhattanDistance"'),
        (VOTE, SHORT_VOTE),
        (NET, "BayesNet"),
        (NET.replace("-P 1", "-P 2"), "BayesNet -Q K2 -- -P 2"),
        (NET.replace("K2 -- -P 1", "TAN --").replace("0.5", "1.0"), "BayesNet -Q TAN -E SimpleEstimator -- -A 1"),
        (f"{BOOSTING}{W}trees.DecisionStump", "AdaBoostM1"),
        (f"{BOOSTING}{W}trees.J48 -- -C 0.1 -M 2", "AdaBoostM1 -W J48 -- -C 0.1"),
        (f"{BAGGING}{W}trees.REPTree -- -M 2 -V 0.001 -N 3 -S 1 -L -1 -I 0.0", "Bagging"),
        (BAGGING + NET.replace(" ", " -- ", 1), "Bagging -W BayesNet"),
        (
            BAGGING + BOOSTING.replace(" ", " -- ", 1) + VOTE.replace(" ", " -- ", 1),
            f"Bagging -W AdaBoostM1 -- -W {SHORT_VOTE.replace(' ', ' -- ', 1)}",
        ),
        (
            f'{W}meta.CostSensitiveClassifier -cost-matrix "[0.0 1.0; 10.25 0.0]" -M -S 1 -W {W}rules.ZeroR',
            'CostSensitiveClassifier -cost-matrix "[0.0 1.0; 10.25 0.0]" -M',
        ),
    ],
)
def test_a_line_prints_back_as_weka_prints_it_and_has_a_short_name(line, label):
    learner = parse_scheme(line)
    assert (learner.line(), learner.label()) == (line, label)
    assert parse_scheme(label) == learner


@pytest.mark.parametrize(
    ("pasted", "label"),
    [
        ("AdaBoostM1 –I 5 –W J48 – –C 0.1", "AdaBoostM1 -I 5 -W J48 -- -C 0.1"),
        ("Bagging -W NaiveBayes --", "Bagging -W NaiveBayes"),
        ("Bagging -O -print -- -M 5", "Bagging -W REPTree -- -M 5"),
        (f"{NET} -batch-size 50", "BayesNet"),
        ("BayesNet -Q K2", "BayesNet -Q K2"),
        ("Vote -B J48 -R maj -do-not-print", "Vote -B J48 -R MAJ"),
        (
            'CostSensitiveClassifier -cost-matrix "[ 0, 1 ;4 0]"',
            'CostSensitiveClassifier -cost-matrix "[0.0 1.0; 4.0 0.0]"',
        ),
        ("meta.Vote '" + VOTE.split(" ", 1)[1].replace("\\", "\\\\").replace('"', '\\"') + "' -637891196", SHORT_VOTE),
    ],
)
def test_other_spellings_mean_the_same(pasted, label):
    assert parse_scheme(pasted).label() == label


def test_votes_within_votes_read_back():
    learner = parse_scheme(IBK)
    for _ in range(5):
        learner = parse_scheme("Vote").changed(members=(learner, parse_scheme("Bagging")))
    assert parse_scheme(learner.line()) == parse_scheme(learner.label()) == learner


@pytest.mark.parametrize(
    ("line", "named"),
    [
        (f"Bagging -W {W}rules.JRip -- -F 3", "JRip' is not available"),
        (f'Vote -B J48 -B "{W}lazy.KStar -B 20"', "KStar' is not available"),
        ("Bagging -W SMO -- -no-checks", "SMO -no-checks"),
        ("AdaBoostM1 -W J48 -C 0.1", "no option '-C'.* after --"),
        ("Bagging -P 130", "Bagging -P: "),
        ("Vote -R MED", "Vote -R: .*MED"),
        ("Vote -P saved.model", "Vote -P .* not available"),
        ("NaiveBayes -K -D", "Keep one"),
        ("IBk -I -F", "Keep one"),
        ('IBk -F -A "LinearNNSearch -A ManhattanDistance"', "Use -I"),
        ("IBk -A weka.core.neighboursearch.KDTree", "KDTree' is not available"),
        ('IBk -A "LinearNNSearch -S"', "LinearNNSearch -S"),
        ('IBk -A "LinearNNSearch -A weka.core.ChebyshevDistance"', "ChebyshevDistance' is not available"),
        (IBK.replace("first-last", "1-3"), "EuclideanDistance -R: "),
        (f"BayesNet -Q {W}bayes.net.search.global.K2", "global.K2' is not available"),
        ("BayesNet -Q K2 -- -P 2 -mbc", "K2 -mbc"),
        ("BayesNet -E BMAEstimator -- -A 0.5", "BMAEstimator' is not available"),
        ("CostSensitiveClassifier -N /costs", "-N .*cost-matrix"),
        ('CostSensitiveClassifier -cost-matrix "[0 1; 5]"', "square of numbers"),
        ('CostSensitiveClassifier -cost-matrix "[0 1,5; 5 0]"', "square of numbers"),
        ("Bagging " + "-W Bagging -- " * 400, "over 30 schemes"),
        ("Vote " + "-B IBk " * 400, "characters long"),
    ],
    ids=lambda value: value[:50],
)
def test_what_we_lack_is_refused_by_name_at_any_depth(line, named):
    with pytest.raises(WorkbenchError, match=named):
        parse_scheme(line)


@pytest.mark.parametrize(("drawn", "used"), [(7, 7), (-7, 3)])
def test_the_perceptron_keeps_its_seed_where_a_negative_one_is_drawn(drawn, used):
    assert parse_scheme("MultilayerPerceptron -S 3").reseeded(drawn).seed == used


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ('FilteredClassifier -F "SMOTE -P 200"', 'Weka\'s J48 in FilteredClassifier (-F "SMOTE -P 200")'),
        ("AttributeSelectedClassifier -W IBk -- -K 3", "Weka's IBk -K 3 in AttributeSelectedClassifier"),
    ],
)
def test_a_proper_name_has_the_scheme_behind_the_filter(line, name):
    assert parse_scheme(line).proper_name() == name


def test_an_unknown_scheme_is_answered_with_all_that_there_are():
    with pytest.raises(WorkbenchError, match=r"AdaBoostM1, .* Vote and ZeroR\.$"):
        parse_scheme("weka.classifiers.rules.JRip")
