"""What the command line prints. Results go to standard output, and everything else to standard error."""

import json
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from workbench.errors import Finding

if TYPE_CHECKING:
    import pandas as pd

    from workbench.api.declarations import Printed

# A file's text must not be able to steer the terminal.
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
WIDEST_PARAGRAPH = 110
LEVEL_TITLES = {"inflates": "May inflate the scores", "warning": "Check", "acted": "Done", "note": "Note"}


def say(text: str = "") -> None:
    print(CONTROL_CHARACTERS.sub("\ufffd", text))


def note(text: str) -> None:
    print(CONTROL_CHARACTERS.sub("\ufffd", text), file=sys.stderr)


def paragraph(text: str, indent: str = "") -> None:
    width = min(shutil.get_terminal_size((WIDEST_PARAGRAPH, 0)).columns, WIDEST_PARAGRAPH)
    say(textwrap.fill(text, width, subsequent_indent=indent, break_on_hyphens=False))


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))


def print_table(table: "pd.DataFrame", title: str = "") -> None:
    if title:
        say(f"\n{title}")
    say(table.to_string(index=False, na_rep="-", float_format="{:.3f}".format) if len(table) else "(none)")


def print_with_notes(printed: "Printed", title: str = "") -> None:
    print_table(printed.cells, title)
    for text in printed.notes:
        paragraph(text)


def print_findings(findings: Iterable[Finding]) -> None:
    for finding in sorted(findings, key=lambda each: list(LEVEL_TITLES).index(each.level)):
        paragraph(f"- {LEVEL_TITLES[finding.level]}: {finding.text}", indent="  ")
