"""A number as somebody types it, with a decimal point or a decimal comma."""

from math import isfinite

from workbench.data.files.numbers import parse_number
from workbench.errors import WorkbenchError
from workbench.options import spell


def typed_number(text: str, whole: bool = False, least: float | None = None, most: float | None = None) -> float:
    """One number. Unlike a column, it has no neighbours to show its decimal mark, so 251,000 is refused."""
    parsed = parse_number(text := text.strip())
    values = sorted({value for value in (parsed.point, parsed.comma) if isfinite(value)}, reverse=True)
    if not values or parsed.side or parsed.unit:
        raise WorkbenchError(f"'{text}' is not a number.")
    if whole and not (values := [value for value in values if value.is_integer()]):
        raise WorkbenchError(f"'{text}' is not a whole number.")
    if len(values) > 1:
        large, small = map(spell, values)
        clear = f"{small}0" if len(small.partition(".")[2]) == 3 else small
        raise WorkbenchError(f"'{text}' can be read two ways. Type either {large} or {clear}.")
    if least is not None and values[0] < least:
        raise WorkbenchError(f"It must be at least {spell(least)}.")
    if most is not None and values[0] > most:
        raise WorkbenchError(f"It must be at most {spell(most)}.")
    return int(values[0]) if whole else values[0]
