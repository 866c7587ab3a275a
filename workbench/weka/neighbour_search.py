"""The search that IBk takes after -A, and the distances that the search takes after its own -A."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field

from workbench.weka.flags import Flagged, one_of, or_its_line


class Distance(Flagged):
    power: ClassVar[int]
    flags: ClassVar[dict[str, str]] = {"-D": "unscaled", "-R": "columns"}
    lacking: ClassVar[dict[str, str]] = {"-V": "all columns but those of -R"}

    unscaled: bool = Field(False, description="Whether numbers keep their own units.")
    columns: Literal["first-last"] = Field("first-last", description="Only all columns are offered.")


class Euclidean(Distance):
    java_class = "weka.core.EuclideanDistance"
    power = 2


class Manhattan(Distance):
    java_class = "weka.core.ManhattanDistance"
    power = 1


def _parse_distance(line: str) -> Flagged:
    return one_of((Euclidean, Manhattan), line, "IBk -A: the distance", "EuclideanDistance and ManhattanDistance")


class LinearSearch(Flagged):
    java_class = "weka.core.neighboursearch.LinearNNSearch"
    flags: ClassVar[dict[str, str]] = {"-A": "distance"}
    idle_switches: ClassVar[tuple[str, ...]] = ("-P",)  # counts the search's own work
    lacking: ClassVar[dict[str, str]] = {"-S": "skipping identical rows"}

    distance: Annotated[Distance, or_its_line(_parse_distance)] = Field(
        default_factory=Euclidean, description="The distance, as a line of its own."
    )
