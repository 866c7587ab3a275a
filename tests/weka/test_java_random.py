"""The expected values are what Java prints for `new Random(seed)`."""

from workbench.weka.java_random import JavaRandom


def test_whole_numbers_are_javas():
    random = JavaRandom(-7)
    assert [random.below(bound) for bound in (10, 64, 1, 1000, *[2**30 + 1] * 4)] == [
        2,
        57,
        0,
        707,
        314447087,
        677675436,
        184135245,
        425474944,
    ]


def test_doubles_are_javas():
    assert JavaRandom(2**40 + 3).doubles(3).tolist() == [0.1568386252606664, 0.7780232857414616, 0.30540125898304593]


def test_unbounded_whole_numbers_are_javas():
    random = JavaRandom(1)
    assert [random.integer() for _ in range(3)] == [-1155869325, 431529176, 1761283695]
