"""What a column's name suggests. A name alone decides nothing: each rule also asks the values."""

import re
from functools import lru_cache

from workbench.data.spelling import without_accents

_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")

_PERSON = r"(?:pa[ctz]ient(?:e|en)?|u?subj(?:ect)?|participant|person|respondent|case|proband(?:en)?|ασθεν\w+)"
_NUMBER = r"(?:id|identifier|no|nr|nbr|num|number|code|key|name|ref|nummer|numero|codigo|κωδικοσ|αριθμοσ)"
# Enough to group rows even where too few of them repeat for the values to show it.
_PATIENT = re.compile(
    rf"{_PERSON}(?: ?{_NUMBER})*|{_NUMBER} ?(?:of |del? |du )?{_PERSON}|.* {_PERSON} ?id"
    rf"|(?:pat|pt|study|nhs|donor|member|client)(?: ?{_NUMBER})+|(?:.* )?(?:mrn|ssn|empi|uhid)(?: ?{_NUMBER})*"
    r"|(?:hosp(?:ital)?|med(?:ical)? ?rec(?:ord)?|chart) ?(?:no|nr|num|number)|(?:record ?|[peur])?id|identifier|seqn"
    r"|(?:full )?name|amka|αμκα|αριθμοσ μητρωου|ονοματεπωνυμο"
)
_RECORD = r"(?:record|row|sample|specimen|visit|encounter|admission|accession|serial|seq|file|chart|episode)"
_IDENTIFIER = re.compile(
    rf"{_RECORD}(?: ?{_NUMBER})*|.* (?:id|identifier|uuid)|id [^\d]+|(?:s|sl|sr)? ?no|nr|index|uuid|unnamed \d+"
    r"|row ?names?|(?:first |last |sur|fore|family )name|initials|e ?mail|(?:tele)?phone(?: number)?"
)
_PLACE = r"site|cent(?:re|er)|hospital|clinic|ward|region"
_SET = re.compile(r"\b(?:fam(?:ily)?|litter|household|pair|match\w*|set|cluster|strat(?:um|a))(?:id)?\b")
_TRAIT = re.compile(r"\b(?:age|sex|gender|race|ethnicity|height|weight)\b")

_TIME = re.compile(r"\b(?:\w*time|day|week|month|year|yr|duration|fu|\w*fol|survival)s?\b|\b(?:o|[pdre]f)s\b|^tt[a-z]$")
_FOLLOW_UP = re.compile(r"\b(?:follow ?up|fup|fu ?time|surv\w* (?:time|days|months|years))\b")
_TO_EVENT = re.compile(r"time|days|months|(?:os|[pdre]fs) ?(?:time|days|months|years)|time to (?:event|death)|lenfol")
_TIME_OF = re.compile(r"(.+?) ?(?:time|days|months|years)")
_STATUS_OF = re.compile(r"(.+?) ?(?:stat(?:us)?|event|cens(?:or(?:ed)?)?)")
_OTHER_TIME = re.compile(r"\b(?:age|since|ago|per|before)\b")
_DEATH = r"death|\w*dead|died|deceased|expired?|mortality|alive|vital status|surv(?:\d\w*|ival|ived|ivor)?"
_STAY = (
    r"(?:s|icu|hosp)?los|(?:length ?of ?)?stay|(?:days|time) (?:in|on) (?:hospital|icu|ventilat\w+)"
    r"|(?:icu|hosp\w*|vent\w*) (?:free )?days"
)
_END = re.compile(r"\b(?:last|end|exit|cens\w*|fu|event|outcome|status|death)\b")
_LATER = re.compile(
    rf"\b(?:{_DEATH}|autopsy|outcome|prognos\w+|predicted|prediction|readmi\w+|follow ?up|costs?|charges"
    rf"|discharged|\w+ discharge|(?:discharge|disch) \w+|disposition|{_STAY})\b"
)
_ENDPOINT = re.compile(rf"\b(?:{_DEATH}|outcome|target|label|endpoint|event|readmi\w+|relapsed?|recur\w+)\b")
_EARLIER = re.compile(
    r"\b(?:family|history|hx|prior|previous|past|baseline|mother|father|parents?|siblings?|cell"
    # Measurements and signs that only sound like an ending.
    r"|fev\d?|fvc|dlco|tlc|pefr?|vo2|(?:percent|pct) predicted|body weight|dead space|nutritional"
    r"|(?:nipple|vaginal|nasal|urethral|ear|eye|wound) discharge)\b"
)
_CODE = re.compile(rf"\b(?:type|code|id|category|race|ethnicity|marital|occupation|{_PLACE})\b")
_AMOUNT = re.compile(
    r"\b(?:n|no|num|number|count|times|score|scale|grade|stage|level|severity|age|years?|days?|visits?|parity"
    r"|children|pregnancies|dose|size|total|index|nyha|ecog|asa)\b"
)


@lru_cache(maxsize=2**17)
def words(name: str) -> str:
    """A name as lower-case words with one space between them: `PatientID` and `patient_id` are `patient id`."""
    return " ".join(_BREAK.sub(" ", without_accents(name[:200]).replace("#", " no ")).casefold().split())


def names_patient(name: str) -> bool:
    return _PATIENT.fullmatch(words(name)) is not None


def mentions_person(name: str) -> bool:
    """Whether it speaks of a patient and of a number, among any other words."""
    return all(re.search(rf"\b{part}\b", words(name)) for part in (_PERSON, _NUMBER))


def names_identifier(name: str) -> bool:
    """Whether it names the number of a patient, a record or anything else."""
    return names_patient(name) or _IDENTIFIER.fullmatch(words(name)) is not None


def names_number(name: str) -> bool:
    """Whether it ends as a record's number does. So does exhaled NO."""
    return mentions_person(name) or words(name).endswith((" no", " nr"))


def names_place(name: str) -> bool:
    return re.search(rf"\b(?:{_PLACE})\b", words(name)) is not None


def names_set(name: str) -> bool:
    """Whether it names something that several patients share."""
    return names_place(name) or _SET.search(words(name)) is not None


def names_trait(name: str) -> bool:
    """Whether it names something by which every study describes its patients."""
    return _TRAIT.search(words(name)) is not None


def names_time(name: str) -> bool:
    """Whether it could name a length of time that runs on from the prediction."""
    return _not_earlier(_TIME, name) and not _OTHER_TIME.search(words(name))


def names_follow_up(name: str) -> bool:
    return _not_earlier(_FOLLOW_UP, name)


def names_time_to_event(name: str) -> bool:
    """Whether it names follow-up, or a time of nothing in particular, which is the study's own."""
    return names_follow_up(name) or _TO_EVENT.fullmatch(words(name)) is not None


def names_time_of(name: str, outcome: str) -> bool:
    """Whether the two are named as one ending's time and status, as `ptime` and `pstat` are."""
    time, status = _TIME_OF.fullmatch(words(name)), _STATUS_OF.fullmatch(words(outcome))
    return time is not None and status is not None and time[1] == status[1]


def names_end_of_follow_up(name: str) -> bool:
    """For a date."""
    return names_follow_up(name) or _not_earlier(_END, name)


def names_stay(name: str) -> bool:
    """Whether it names a time in hospital or on a treatment."""
    return re.search(rf"\b(?:{_STAY}|discharge)\b", words(name)) is not None


def names_later_event(name: str) -> bool:
    """Whether it speaks of how things ended: death, discharge, length of stay, cost or a prognosis."""
    return _not_earlier(_LATER, name)


def names_event(name: str) -> bool:
    """Whether it names what a study usually predicts."""
    return _not_earlier(_ENDPOINT, name)


def names_death(name: str) -> bool:
    """Whether it speaks of the patient's own death or survival."""
    return _not_earlier(re.compile(rf"\b(?:{_DEATH})\b"), name) and "donor" not in words(name)


def labels_later_event(label: str) -> bool:
    return names_later_event(label) or "after" in words(label).split()


def names_code(name: str) -> bool:
    return _CODE.search(words(name)) is not None


def names_amount(name: str) -> bool:
    """Whether it names a count or a scale, whose numbers have a real order."""
    return _AMOUNT.search(words(name)) is not None


def _not_earlier(pattern: re.Pattern[str], name: str) -> bool:
    return pattern.search(words(name)) is not None and not _EARLIER.search(words(name))
