"""The labels in a file of SPSS, Stata or SAS, as the codebook of another table."""

from workbench.data.files.statistical import ask_readstat
from workbench.data.labelling.description import Described, Description, with_pairs
from workbench.options import spell


def from_statistical(content: bytes, form: str) -> Described:
    """No row is read. A SAS catalogue has formats and no columns, so its entries go by the formats' names."""
    said, _ = ask_readstat(content, form, rows=False)
    columns = {}
    for name in dict.fromkeys([*said["titles"], *said["labels"]]):
        values = with_pairs({}, [(spell(code), label) for code, label in said["labels"].get(name, ())], name)
        # A table that was exported from SPSS has the missing codes as plain numbers.
        missing = map(spell, said.get("missing_codes", {}).get(name, ()))
        values |= {code: "missing" for code in missing if code not in values}
        columns[name] = Description(label=(said["titles"].get(name) or "").strip() or None, values=values or None)
    return Described(columns)
