"""Schemes inside schemes. The full lines are as Weka 3.9 prints them."""

from typing import ClassVar

import pytest

from workbench.weka.learner import Wrapper
from workbench.weka.schemes import parse_scheme


class Holder(Wrapper):
    java_class = "weka.classifiers.meta.Holder"
    flags: ClassVar[dict[str, str]] = {"-W": "base"}


def test_options_after_two_dashes_belong_to_the_inner_scheme():
    holder = Holder.parse('Holder -W SMO -- -C 2 -K "RBFKernel -G 0.5"')
    assert holder.base == parse_scheme('SMO -C 2 -K "RBFKernel -G 0.5"')
    assert holder.label() == 'Holder -W SMO -- -C 2 -K "RBFKernel -G 0.5"'
    assert Holder.parse(holder.line()) == holder


@pytest.mark.parametrize(("drawn", "used"), [(7, 7), (-7, 3)])
def test_the_perceptron_keeps_its_seed_where_a_negative_one_is_drawn(drawn, used):
    assert parse_scheme("MultilayerPerceptron -S 3").reseeded(drawn).seed == used
