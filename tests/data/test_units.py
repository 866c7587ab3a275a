from itertools import combinations

import pytest

from workbench.data.units import same_unit

# Each line spells one unit, and no two lines mean the same.
UNITS = [
    ["mg/L", "mg/l", "MG/L", "mg / L", "mg per litre", "µg/mL", "mcg/ml", "milligrams/liter"],
    ["mg/dL", "mg/dl"],
    ["ng/mL", "µg/L", "μg/l", "ug/L"],
    ["g/L", "mg/mL"],
    ["mmol/L", "mM"],
    ["µmol/L", "umol/l", "µM"],
    ["mEq/L"],
    ["U/L", "IU/L", "mIU/mL"],
    ["10^9/L", "x10^9/L", "10⁹/L", "×10³/µL", "K/uL", "10*3/mm3"],
    ["cells/µL", "/mm³"],
    ["mmHg", "mm Hg", "mmhg"],
    ["kPa"],
    ["kg", "Kg", "kgs", "kilograms"],
    ["lb", "lbs", "pounds"],
    ["kg/m2", "kg/m²", "kg/m^2"],
    ["cm"],
    ["m", "metres"],
    ["ms", "msec"],
    ["s", "sec", "seconds"],
    ["min", "mins", "minutes"],
    ["months", "mo"],
    ["years", "yrs", "y", "yr."],
    ["°C", "ºC", "℃", "degC", "Celsius"],
    ["°F"],
    ["%", "percent", "per cent"],
    ["‰"],
    ["bpm", "/min", "beats/min"],
    ["mL/min", "cc/min"],
]


@pytest.mark.parametrize("spellings", UNITS, ids=lambda spellings: spellings[0])
def test_spellings_of_one_unit_agree(spellings):
    assert [pair for pair in combinations(spellings, 2) if not same_unit(*pair)] == []


def test_different_units_never_agree():
    pairs = ((one, other) for some, others in combinations(UNITS, 2) for one in some for other in others)
    assert [pair for pair in pairs if same_unit(*pair)] == []


def test_millimetres_are_not_millimolar():
    assert not same_unit("mm", "mM")
