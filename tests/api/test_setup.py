import workbench as wb
from workbench.api.inside import worth_opening
from workbench.api.setup import Setup, learners_for, usual_learners, with_and_without


def test_a_trial_step_is_not_put_before_a_learner_that_ignores_the_predictors():
    assert with_and_without(["svm C=1", "Majority"], ["log"]) == ["svm C=1", "Majority", "log | svm C=1"]
    assert with_and_without(["svm"], []) == ["svm"]


def test_the_learners_that_are_offered_first_are_those_that_would_run(ward):
    for choices, task in (({}, "classes"), ({"target": "pulse"}, "number")):
        planned = Setup(wb.load(ward), choices).plan().study.learners
        assert planned == usual_learners(task) and set(planned) <= set(learners_for(task))
    assert "linear" not in learners_for("classes") and "logistic" not in learners_for("number")


def test_a_constant_model_is_offered_for_opening_only_where_there_is_no_other(ward):
    result = wb.compare(ward, learners="majority", repeats=1).result
    assert {"svm", "tree"} <= set(worth_opening(result)) and not {"majority", "mean"} & set(worth_opening(result))
    assert list(worth_opening(result, others=False)) == ["majority"]
