"""Write the manual's tables of options from their declarations: `python -m docs.generate`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo
from typer.main import get_command

from workbench import registry
from workbench.api.keywords import READING_OPTIONS, STUDY_OPTIONS
from workbench.choices import value_type
from workbench.cli import COMMANDS, program_of
from workbench.learners.score import Score
from workbench.options import spell
from workbench.steps.only import Only

REFERENCE = Path(__file__).parent / "reference"
NOTICE = "<!-- Written by `python -m docs.generate`. Change the declarations, and not this page. -->"
BOUNDS = {"gt": "over", "ge": "from", "lt": "under", "le": "up to"}
OPTIONS_OPENING = """\
Each of these is written as one line: its name, then `option=value` words, as in `svm kernel=linear C=1`. Lists have
commas, and a value with spaces is quoted: `columns='serum insulin,glucose'`. An option that you set is obeyed.
Where no default is shown, it is unset or chosen from the data. Weka's schemes take [Weka's flags](weka.md)."""
COMMANDS_OPENING = """\
`workbench COMMAND --help` prints the same. A name in brackets is the keyword in Python, where that differs.
See also [exit codes, outputs and JSON](command-line.md)."""


def table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        plain = (re.sub(r"([|<*])", r"\\\1", " ".join(cell.split())) for cell in cells)
        return f"| {' | '.join(plain)} |"

    headings = list(headings)
    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def code(words: Iterable[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def allowed(field: FieldInfo) -> str:
    kind = value_type(field.annotation)
    if get_origin(kind) is Literal:
        return code(map(spell, get_args(kind)))
    if get_origin(kind) is tuple:
        return "a list"
    if kind is bool:
        return code(["yes", "no"])
    limits = [(word, getattr(rule, key, None)) for rule in field.metadata for key, word in BOUNDS.items()]
    return ", ".join(f"{word} {spell(limit)}" for word, limit in limits if limit is not None)


def default(field: FieldInfo) -> str:
    if field.is_required():
        return "needed"
    return "" if field.default in (None, (), "") else f"`{spell(field.default)}`"


def meaning(field: FieldInfo) -> str:
    """A view's description is written to follow the title of its input."""
    return " ".join(filter(None, [field.title and f"{field.title}.", field.description]))


def option_table(parts: dict[str, Any]) -> str:
    """An option that several parts declare alike has one row."""
    owners = defaultdict(list)
    for name, part in parts.items():
        for key, field in part.model_fields.items():
            owners[f"`{key}`", default(field), allowed(field), meaning(field)].append(name)
    return table(["of", "option", "default", "values", "meaning"], ([code(of), *row] for row, of in owners.items()))


def about(part: Any) -> str:
    facts = [getattr(part, "help", f"{part.title}.")]
    if abilities := getattr(part, "abilities", None):
        taken = [each for each in registry.OUTCOMES if each in abilities.outcomes]
        facts.append("For any outcome." if taken == list(registry.OUTCOMES) else f"For {', '.join(taken)}.")
    if getattr(part, "needs", "predictions") != "predictions":
        facts.append("Needs the table.")
    if getattr(part, "shows_patients", False):
        facts.append("Shows patients, so it is in no report.")
    return " ".join(facts)


def options_page() -> Iterator[str]:
    yield from ["# Options", NOTICE, OPTIONS_OPENING]
    learners = registry.LEARNERS.classes() | {Score.name: Score}
    steps = {name: step for name, step in registry.STEPS.classes().items() if name not in registry.FILTERS}
    for heading, use, parts in [
        ("Learners", "For `--learner`. See [how they work](learners.md).", learners),
        ("Steps", "For `--step`, or before a learner's `|`. See [how they work](steps.md).", steps | {Only.name: Only}),
        ("Designs", "For `--design`. See [how they work](methods.md#designs).", registry.DESIGNS.classes()),
        ("Views", "For `--view`. See [how they work](statistics.md#curves).", registry.VIEWS.classes()),
        ("Views of a model", "For `inside --view`. See [how they work](inside.md).", registry.MODEL_VIEWS.classes()),
        ("Maps", "For `map --method`. See [how they work](maps.md).", registry.MAPS.classes()),
        (
            "Clusterings",
            "For `cluster --method`. See [how they work](maps.md#clusters).",
            registry.CLUSTERERS.classes(),
        ),
    ]:
        yield from [f"## {heading}", use]
        yield table(["name", "what it is"], ([f"`{name}`", about(part)] for name, part in parts.items()))
        yield option_table(parts)


def commands(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, command in group.commands.items():
        yield prefix + name, command
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")


def usage(name: str, command: Any) -> str:
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    return " ".join([name, *(each.metavar or each.name.upper() for each in arguments)])


def flag(option: Any) -> str:
    value = option.metavar or ("" if option.is_flag else "VALUE")
    typed = f"{'/'.join([*option.opts, *option.secondary_opts])} {value}".strip()
    is_keyword = option.name in STUDY_OPTIONS or option.name in READING_OPTIONS
    if is_keyword and option.opts[0] != f"--{option.name.replace('_', '-')}":
        return f"`{typed}` (`{option.name}`)"
    return f"`{typed}`"


def commands_page() -> Iterator[str]:
    found = dict(commands(get_command(program_of(COMMANDS))))
    yield from ["# Commands", NOTICE, COMMANDS_OPENING]
    yield table(["command", "does"], ([f"`{usage(name, each)}`", each.help or ""] for name, each in found.items()))
    owners = defaultdict(list)
    for name, command in found.items():
        for option in command.params:
            if option.param_type_name == "option" and not option.hidden:
                owners[flag(option), option.help or ""].append(name)
    groups = defaultdict(list)
    for row, names in owners.items():
        groups[tuple(names)].append(row)
    for names in sorted(groups, key=len, reverse=True):
        yield from [f"## Options of {code(names)}", table(["option", "meaning"], groups[names])]


def pages() -> dict[Path, str]:
    made = {"options.md": options_page(), "commands.md": commands_page()}
    return {REFERENCE / name: "\n\n".join(blocks) + "\n" for name, blocks in made.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8", newline="\n")
