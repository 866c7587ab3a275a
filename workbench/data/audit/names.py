"""What a column's name suggests. A name alone decides nothing: each rule also asks the values."""

import re
from functools import lru_cache

_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")

_PERSON = r"(?:patient|subject|subj|usubj|participant|person|individual|respondent|case)"
# These name a patient only before a word for a number: `pt` alone is a prothrombin time.
_PERSON_IF_NUMBERED = r"(?:pat|pt|donor|member|study|nhs)"
_RECORD = r"(?:record|rec|row|sample|specimen|visit|encounter|admission|accession|serial|seq|file|chart|entry|episode)"
_NUMBER = r"(?:id|identifier|no|nr|nbr|num|number|code|key|name|ref)"
_PATIENT = re.compile(
    rf"(?:(?:anon|unique|the) ?)?{_PERSON}(?: ?{_NUMBER})*|{_NUMBER} (?:of )?{_PERSON}|.* {_PERSON} ?id"
    rf"|{_PERSON_IF_NUMBERED}(?: ?{_NUMBER})+"
    r"|id|id (?:no|number|code)|identifier|pid|eid|uid|mrn|ssn|seqn|amka|(?:hospital|medical record) (?:no|number)"
    r"|(?:full )?name"
)
_OF_RECORD = re.compile(
    rf"{_RECORD}(?: ?{_NUMBER})*|no|nr|sno|s no|sl no|sr no|index|idx|uuid|unnamed \d+|row ?names?"
    r"|(?:first |last |sur|fore|family )name|initials|e ?mail|(?:tele)?phone(?: number)?"
)
_ANY_ID = re.compile(r".* (?:id|identifier|uuid)|id [^\d]+")

_UNIT = r"(?:time|days?|weeks?|months?|years?|yrs)"
_FOLLOW_UP = re.compile(
    rf"\b(?:follow ?up|fu ?{_UNIT}|{_UNIT} fu|censor\w*|tte|(?:surv\w*|os|pfs|dfs|rfs|efs|event|observation) ?{_UNIT}"
    rf"|{_UNIT} (?:to|until) (?:event|death|relapse|recurrence|progression|last \w+))\b"
    rf"|^(?:[a-z] ?)?(?:time|days|months)(?: in)?(?: {_UNIT})?$|^(?:fu|survival|os|pfs|dfs|rfs)$"
)
_LATER = re.compile(
    r"\b(?:death|\w*dead|died|deceased|expired|mortality|autopsy|alive|vital status|surv(?:\d\w*|ival|ived|ivor)?"
    r"|outcome|prognos\w+|predicted|prediction|discharged|(?:at|on|of) discharge|discharge \w+|readmi\w+|follow ?up"
    r"|(?:s|icu|hosp)?los|stay|(?:days|time) in (?:hospital|icu)|costs?|charges)\b"
)
_EARLIER = re.compile(r"\b(?:family|history|hx|prior|previous|past|baseline|mother|father|parents?|siblings?|cell)\b")
_CODE = re.compile(r"\b(?:type|code|id|category|race|ethnicity|site|centre|center|region|marital|occupation|ward)\b")
_AMOUNT = re.compile(
    r"\b(?:n|no|num|number|count|times|score|scale|grade|stage|level|severity|age|years?|days?|visits?|parity"
    r"|children|pregnancies|dose|size|total|index|nyha|ecog|asa)\b"
)


@lru_cache(maxsize=2**17)
def words(name: str) -> str:
    """A name as lower-case words with one space between them: `PatientID` and `patient_id` are `patient id`."""
    return " ".join(_BREAK.sub(" ", name[:200].replace("#", " no ")).casefold().split())


def names_patient(name: str) -> bool:
    return _PATIENT.fullmatch(words(name)) is not None


def names_identifier(name: str) -> bool:
    """Whether it names the number of a patient, a record or anything else."""
    return any(pattern.fullmatch(words(name)) for pattern in (_PATIENT, _OF_RECORD, _ANY_ID))


def names_follow_up(name: str) -> bool:
    return _FOLLOW_UP.search(words(name)) is not None and not _EARLIER.search(words(name))


def names_later_event(name: str) -> bool:
    """Whether it speaks of how things ended: death, discharge, length of stay, cost or a prognosis."""
    return _LATER.search(words(name)) is not None and not _EARLIER.search(words(name))


def labels_later_event(label: str) -> bool:
    return names_later_event(label) or "after" in words(label).split()


def names_code(name: str) -> bool:
    return _CODE.search(words(name)) is not None


def names_amount(name: str) -> bool:
    """Whether it names a count or a scale, whose numbers have a real order."""
    return _AMOUNT.search(words(name)) is not None
