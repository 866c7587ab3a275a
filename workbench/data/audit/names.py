"""What a column's name suggests. A name alone decides nothing: each rule also asks the values."""

import re
from functools import lru_cache

_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")

_PERSON = r"(?:patient|pat|pt|subject|subj|usubj|participant|person|individual|respondent|member|donor|case|study|nhs)"
_RECORD = r"(?:record|rec|row|sample|specimen|visit|encounter|admission|accession|serial|seq|file|chart|entry|episode)"
_NUMBER = r"(?:id|identifier|no|nr|nbr|num|number|code|key|name|ref)"
_PATIENT = re.compile(
    rf"(?:(?:anon|unique|the) ?)?{_PERSON}(?: ?{_NUMBER})*|{_NUMBER} (?:of )?{_PERSON}|.* {_PERSON} ?id"
    r"|id|id (?:no|number|code)|identifier|pid|eid|uid|mrn|ssn|seqn|amka|(?:hospital|medical record) (?:no|number)"
    r"|(?:full |first |last |sur|fore|family )?name|initials|e ?mail|(?:tele)?phone(?: number)?"
)
_OF_RECORD = re.compile(rf"{_RECORD}(?: ?{_NUMBER})*|no|nr|sno|s no|sl no|sr no|index|idx|uuid|unnamed \d+|row ?names?")
_ANY_ID = re.compile(r".* (?:id|identifier|uuid)|id [^\d]+")


@lru_cache(maxsize=2**17)
def words(name: str) -> str:
    """A name as lower-case words with one space between them: `PatientID` and `patient_id` are `patient id`."""
    return " ".join(_BREAK.sub(" ", name[:200].replace("#", " no ")).casefold().split())


def names_patient(name: str) -> bool:
    return _PATIENT.fullmatch(words(name)) is not None


def names_identifier(name: str) -> bool:
    """Whether it names the number of a patient, a record or anything else."""
    return any(pattern.fullmatch(words(name)) for pattern in (_PATIENT, _OF_RECORD, _ANY_ID))
