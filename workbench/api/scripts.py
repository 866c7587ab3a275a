"""A Study written out as a command line and as a Python script, either of which runs it again."""

from collections.abc import Iterator, Mapping
from typing import Any

from workbench import shells
from workbench.choices import READING_OPTIONS, STUDY_OPTIONS
from workbench.data.dataset import Source
from workbench.data.prepare.other_files import with_paths
from workbench.errors import Remedy, quoted, unknown
from workbench.options import Record, spell
from workbench.study.development import Development
from workbench.study.report import Report
from workbench.study.study import Study

FLAGS = {name: option.flag for name, option in (STUDY_OPTIONS | READING_OPTIONS).items()}
REPORT_FLAGS = {
    "threshold": "--move-threshold",
    "sections": "--section",
    "classes": "--draw-class",
    "views": "--view",
    "left_out": "--drop-view",
}


def command_line(
    study: Study, report: Report, shell: shells.Shell | None = None, model: Development | None = None
) -> str:
    """The command, by default for this computer's usual shell. With a `model`, the study is its validation."""
    if shell and shell not in shells.TITLES:
        raise unknown("shell", shell, shells.TITLES)
    choices = _set_fields(model.asked if model else study) | _set_fields(with_paths(study.source))
    if study.test:
        choices["test"] = _file(study.test)
    files = [*([_model_file(model)] if model else []), _file(study.source)]
    # A name that starts with a dash would be taken for an option.
    files = [f"./{file}" if file.startswith("-") else file for file in files]
    words = ["workbench", "validate" if model else "compare", *files, *_option_words(choices, FLAGS)]
    words += _option_words(_set_fields(report), REPORT_FLAGS)
    return shells.joined(words, shell or shells.OWN[0])


def python_script(study: Study, report: Report, model: Development | None = None) -> str:
    arguments = [_load(study.source), *([f"test={_load(study.test)}"] if study.test else [])]
    arguments += _keywords(study)
    if model:
        reading = ", ".join(_keywords(with_paths(study.source)))
        files = [repr(_model_file(model)), repr(_file(study.source))]
        arguments = [*files, *_keywords(model.asked), *([f"reading=wb.Reading({reading})"] if reading else [])]
    body = "".join(f"    {argument},\n" for argument in arguments)
    lines = ["import workbench as wb", "", f"result = wb.{'validate' if model else 'compare'}(\n{body})"]
    if report.threshold is not None:
        lines.append(f"result = result.at_threshold({report.threshold!r})")
    own = {key: value for key, value in _set_fields(report).items() if key not in ("threshold", "views", "left_out")}
    if own:
        lines.append(f"result.edit_report({', '.join(f'{key}={value!r}' for key, value in own.items())})")
    lines += [f"result.add_to_report({line!r})" for line in report.views]
    lines += [f"result.remove_from_report({line!r})" for line in report.left_out]
    return "\n".join([*lines, "print(result)", 'result.report("report.html")', ""])


def remedy_arguments(remedy: Remedy) -> str:
    """The options that apply a remedy, to be added to any command, and then any that it must go without."""
    choices = {key: value for key, value in vars(remedy).items() if key in FLAGS and value is not None}
    choices |= {"merge": dict(remedy.merge), "kinds": dict(remedy.kinds)}
    choices |= {name: tuple(value for key, value in remedy.reading if key == name) for name, _ in remedy.reading}
    dropped = [word for key, value in remedy.without for word in ("without", FLAGS[key], value)]
    dropped += ["without", FLAGS[remedy.reading[0][0]], remedy.instead_of] if remedy.instead_of else []
    return " ".join(map(quoted, [*_option_words(choices, FLAGS), *dropped]))


def _set_fields(record: Record) -> dict[str, Any]:
    fields = type(record).model_fields
    return {key: value for key, value in record if key not in ("source", "test") and value != fields[key].default}


def _model_file(model: Development) -> str:
    return model.path or f"{model.study.target}.wbmodel"


def _file(source: Source) -> str:
    return source.path or source.name


def _load(source: Source) -> str:
    return f"wb.load({', '.join([repr(_file(source)), *_keywords(with_paths(source))])})"


def _keywords(record: Record) -> list[str]:
    fields = _set_fields(record).items()
    return [f"{key}={list(value) if isinstance(value, tuple) else value!r}" for key, value in fields]


def _option_words(choices: Mapping[str, Any], flags: Mapping[str, str]) -> Iterator[str]:
    for key, value in choices.items():
        if isinstance(value, dict):
            value = tuple(f"{name}={to}" for name, to in value.items())
        for each in value if isinstance(value, tuple) else (value,):
            flag = flags.get(key) or f"--{key.replace('_', '-')}"
            if isinstance(each, bool):
                yield flag if each else flag.replace("--", "--no-", 1)
            else:
                yield from (flag, "tab" if each == "\t" else spell(each))
