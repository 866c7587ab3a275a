import pytest

from workbench.data.audit.names import names_follow_up, names_later_event, names_patient


@pytest.mark.parametrize("name", ["Patient MRN", "MRN#", "Chart No", "record_id", "Patienten-ID", "Κωδικός ασθενούς"])
def test_a_patients_number_is_known_by_its_usual_names(name):
    assert names_patient(name)


@pytest.mark.parametrize("name", ["lengthofstay", "icu_days", "ventilator_days", "disposition"])
def test_a_later_event_is_known_by_its_usual_names(name):
    assert names_later_event(name)


@pytest.mark.parametrize("name", ["FEV1 % predicted", "dead_space", "nipple_discharge_amount", "time_to_treatment"])
def test_a_measurement_that_sounds_like_an_ending_is_neither(name):
    assert not names_later_event(name) and not names_follow_up(name)
