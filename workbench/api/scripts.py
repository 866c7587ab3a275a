"""A Study written out as a command line and as a Python script, either of which runs it again."""

import os
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from workbench.data.dataset import Source
from workbench.options import Record, spell
from workbench.study.study import Study

# Where a field holds several values, its option names one of them.
OPTIONS = {"filters": "filter", "categories": "category", "learners": "learner", "steps": "step", "kinds": "type"}


def command_line(study: Study, shell: str = "powershell" if os.name == "nt" else "posix") -> str:
    """The command, quoted for `posix` shells or for `powershell`."""
    quote: Callable[[str], str] = _powershell_quote if shell == "powershell" else shlex.quote
    choices = _set_fields(study) | _set_fields(study.source.reading)
    if study.test:
        choices["test"] = _file(study.test)
    file = _file(study.source)
    # A name that starts with a dash would be taken for an option.
    words = ["workbench", "compare", f"./{file}" if file.startswith("-") else file, *_option_words(choices)]
    return " ".join(map(quote, words))


def python_script(study: Study) -> str:
    arguments = [_load(study.source), *([f"test={_load(study.test)}"] if study.test else [])]
    for key, value in _set_fields(study).items():
        arguments.append(f"{key}={list(value) if isinstance(value, tuple) else value!r}")
    body = "".join(f"    {argument},\n" for argument in arguments)
    return f'import workbench as wb\n\nresult = wb.compare(\n{body})\nprint(result)\nresult.report("report.html")\n'


def _set_fields(record: Record) -> dict[str, Any]:
    fields = type(record).model_fields
    return {key: value for key, value in record if key not in ("source", "test") and value != fields[key].default}


def _file(source: Source) -> str:
    return source.path or source.name


def _load(source: Source) -> str:
    reading = "".join(f", {key}={value!r}" for key, value in _set_fields(source.reading).items())
    return f"wb.load({_file(source)!r}{reading})"


def _option_words(choices: Mapping[str, Any]) -> Iterator[str]:
    for key, value in choices.items():
        if isinstance(value, dict):
            value = tuple(f"{name}={to}" for name, to in value.items())
        for each in value if isinstance(value, tuple) else (value,):
            yield from (f"--{OPTIONS.get(key, key).replace('_', '-')}", "tab" if each == "\t" else spell(each))


def _powershell_quote(word: str) -> str:
    if re.fullmatch(r"--[a-z-]+|[A-Za-z][\w.:\\/-]*", word, re.ASCII):
        return word
    # PowerShell ends a string at a curly single quote too.
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
