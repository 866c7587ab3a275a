"""The kernels that SMO takes after -K."""

from typing import Any, ClassVar

from pydantic import Field

from workbench.weka.flags import Flagged, one_of


class WekaKernel(Flagged):
    idle_switches: ClassVar[tuple[str, ...]] = ("-D", "-output-debug-info", "-no-checks")
    idle_values: ClassVar[tuple[str, ...]] = ("-C",)  # the size of Weka's cache


class PolyKernel(WekaKernel):
    java_class = "weka.classifiers.functions.supportVector.PolyKernel"
    flags: ClassVar[dict[str, str]] = {"-E": "exponent", "-L": "lower_order"}

    exponent: float = Field(1.0, gt=0, le=100, description="The power to which the dot product is raised.")
    lower_order: bool = Field(False, description="Whether 1 is added to the dot product first.")

    def in_words(self) -> str:
        if self.exponent == 1:
            return "a linear kernel"
        return f"a polynomial kernel of degree {self.exponent:g}{' with lower-order terms' if self.lower_order else ''}"

    def for_libsvm(self) -> dict[str, Any]:
        if self.exponent == 1:  # a constant added to a linear kernel changes no output
            return {"kernel": "linear"}
        if not self.exponent.is_integer():
            return {"kernel": "precomputed"}
        return {"kernel": "poly", "degree": int(self.exponent), "gamma": 1.0, "coef0": float(self.lower_order)}


class RbfKernel(WekaKernel):
    java_class = "weka.classifiers.functions.supportVector.RBFKernel"
    flags: ClassVar[dict[str, str]] = {"-G": "gamma"}

    gamma: float = Field(0.01, gt=0, le=1e12, description="How fast likeness falls with squared distance.")

    def in_words(self) -> str:
        return f"a Gaussian kernel (gamma {self.gamma:g})"

    def for_libsvm(self) -> dict[str, Any]:
        return {"kernel": "rbf", "gamma": self.gamma}


def parse_kernel(line: str) -> Flagged:
    return one_of((PolyKernel, RbfKernel), line, "SMO -K: the kernel", "PolyKernel and RBFKernel")
