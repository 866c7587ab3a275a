"""The encoding of what the commands print."""

import io
import os
import sys

# Windows sends a file or a pipe the bytes of an old code page, which may have no Greek.
HAS_CODE_PAGES = os.name == "nt"


def prepare_streams(arguments: list[str]) -> None:
    # The mark at the start tells PowerShell and Notepad that it is UTF-8. What programs read is ASCII, and needs none.
    is_for_programs = "--json" in arguments or arguments == ["--version"]
    for stream in (sys.stdout, sys.stderr):
        if not isinstance(stream, io.TextIOWrapper):
            continue
        if HAS_CODE_PAGES and not stream.isatty() and not os.environ.get("PYTHONIOENCODING"):
            stream.reconfigure(encoding="utf-8" if is_for_programs and stream is sys.stdout else "utf-8-sig")
        stream.reconfigure(errors="backslashreplace")  # a letter that cannot be shown must not lose the result
