"""What a column's name suggests. A name alone decides nothing: each rule also asks the values."""

import re
from functools import lru_cache

from workbench.data.spelling import without_accents

_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")

_PERSON = (
    r"(?:patient|subject|subj|usubj|participant|person|individual|respondent|case"
    r"|patienten|pa[cz]iente|proband(?:en)?|ασθεν(?:ησ|ουσ|η))"
)
# These name a patient only before a word for a number: `pt` alone is a prothrombin time.
_PERSON_IF_NUMBERED = r"(?:pat|pt|donor|member|study|nhs|chi|client|child|infant|mother|woman|resident)"
_RECORD = r"(?:record|rec|row|sample|specimen|visit|encounter|admission|accession|serial|seq|file|chart|entry|episode)"
_NUMBER = r"(?:id|identifier|no|nr|nbr|num|number|code|key|name|ref|nummer|numero|codigo|κωδικοσ|κωδ|αριθμοσ)"
_PATIENT = re.compile(
    rf"(?:(?:anon|unique|the|study) ?)?{_PERSON}(?: ?{_NUMBER})*|{_NUMBER} ?(?:of |del? |du )?{_PERSON}"
    rf"|.* {_PERSON} ?id|{_PERSON_IF_NUMBERED}(?: ?{_NUMBER})+|(?:.* )?(?:mrn|ssn|empi|uhid)(?: ?{_NUMBER})*"
    r"|id|record ?id|id (?:no|number|code)|identifier|(?:unique ?)?pid|eid|uid|rid|seqn|amka|αμκα|α ?μ|αριθμοσ μητρωου"
    r"|(?:hosp(?:ital)?|med(?:ical)? ?rec(?:ord)?|chart) ?(?:no|nr|num|number)|(?:full )?name|ονοματεπωνυμο"
)
_OF_RECORD = re.compile(
    rf"{_RECORD}(?: ?{_NUMBER})*|no|nr|sno|s no|sl no|sr no|index|idx|uuid|unnamed \d+|row ?names?"
    r"|(?:first |last |sur|fore|family )name|initials|e ?mail|(?:tele)?phone(?: number)?"
)
_EPISODE = re.compile(rf"(?:encounter|admission|hadm|(?:icu ?)?stay|episode|sample|specimen)(?: ?{_NUMBER})+")
_ANY_ID = re.compile(r".* (?:id|identifier|uuid)|id [^\d]+")

_UNIT = r"(?:time|days?|weeks?|months?|years?|yrs)"
_EVENT = r"(?:event|death|relapse|recurrence|progression|mace|failure|outcome|last ?\w+)"
_FOLLOW_UP = re.compile(
    rf"\b(?:follow ?up|fup|len ?(?:fol|fu)|fu ?{_UNIT}|{_UNIT} ?fu|censor\w*|tt[edp]"
    rf"|(?:{_UNIT}|t) ?(?:to|until|2) ?{_EVENT}"
    rf"|(?:surv\w*|os|pfs|dfs|rfs|efs|event|observation|last contact) ?{_UNIT}|{_UNIT} (?:observed|followed|at risk)"
    r"|person (?:years|time))\b"
    rf"|^(?:[a-z] ?)?(?:time|days|months)(?: in)?(?: {_UNIT})?$|^(?:fu|survival|os|pfs|dfs|rfs)$"
)
_DEATH = r"death|\w*dead|died|deceased|expired?|mortality|alive|vital status|surv(?:\d\w*|ival|ived|ivor)?"
_LATER = re.compile(
    rf"\b(?:{_DEATH}|autopsy|outcome|prognos\w+|predicted|prediction|readmi\w+|follow ?up|costs?|charges"
    r"|discharged|(?:at|on|of) discharge|(?:discharge|disch|dschg) \w+|disposition|(?:s|icu|hosp)?los"
    r"|(?:length ?of ?)?stay|(?:days|time) (?:in|on) (?:hospital|icu|ventilat\w+)"
    r"|(?:icu|hosp\w*|vent\w*) (?:free )?days)\b"
)
_ENDPOINT = re.compile(rf"\b(?:{_DEATH}|outcome|target|label|endpoint|event|readmi\w+|relapsed?|recur\w+)\b")
_EARLIER = re.compile(
    r"\b(?:family|history|hx|prior|previous|past|baseline|mother|father|parents?|siblings?|cell"
    # Measurements and signs that only sound like an ending.
    r"|fev\d?|fvc|dlco|tlc|pefr?|vo2|(?:percent|pct) predicted|body weight|dead space|nutritional"
    r"|(?:nipple|vaginal|nasal|urethral|ear|eye|wound) discharge)\b"
)
_CODE = re.compile(r"\b(?:type|code|id|category|race|ethnicity|site|centre|center|region|marital|occupation|ward)\b")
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


def names_episode(name: str) -> bool:
    """Whether it names the number of something that only one patient has, such as an admission."""
    return _EPISODE.fullmatch(words(name)) is not None


def names_identifier(name: str) -> bool:
    """Whether it names the number of a patient, a record or anything else."""
    return any(pattern.fullmatch(words(name)) for pattern in (_PATIENT, _OF_RECORD, _EPISODE, _ANY_ID))


def names_follow_up(name: str) -> bool:
    return _FOLLOW_UP.search(words(name)) is not None and not _EARLIER.search(words(name))


def names_later_event(name: str) -> bool:
    """Whether it speaks of how things ended: death, discharge, length of stay, cost or a prognosis."""
    return _LATER.search(words(name)) is not None and not _EARLIER.search(words(name))


def names_event(name: str) -> bool:
    """Whether it names what a study usually predicts."""
    return _ENDPOINT.search(words(name)) is not None and not _EARLIER.search(words(name))


def labels_later_event(label: str) -> bool:
    return names_later_event(label) or "after" in words(label).split()


def names_code(name: str) -> bool:
    return _CODE.search(words(name)) is not None


def names_amount(name: str) -> bool:
    """Whether it names a count or a scale, whose numbers have a real order."""
    return _AMOUNT.search(words(name)) is not None
