"""The result of a comparison."""

from workbench.ui.display import table
from workbench.ui.navigation import need_comparison


def show() -> None:
    table(need_comparison().predictions())
