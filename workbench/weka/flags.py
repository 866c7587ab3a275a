"""Options as Weka spells them: `-C 1.0 -M -K "weka.classifiers.functions.supportVector.PolyKernel -E 2.0"`."""

import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

from pydantic import BeforeValidator

from workbench.errors import WorkbenchError, listing
from workbench.options import Record
from workbench.weka.numbers import java_spelled
from workbench.weka.schemes import is_called, split_head

# A line that comes out of a paper has been through a word processor.
TYPOGRAPHY = str.maketrans("“”„‘’–—−\N{NO-BREAK SPACE}", '"""\'\'--- ')
LONGEST_LINE = 20_000
MOST_NESTED = 30
IDLE_EVERYWHERE = ("-output-debug-info", "-do-not-check-capabilities")
SEARCH = re.compile(r"[\d.eE+-]+(/[\d.eE+-]+)+|[\d.eE+-]*\d\.\.[\d.eE+-]+")  # as our own learners take: 1/10, or 1..10


class Flagged(Record):
    """A Java class of Weka's with its options. A field of type bool is a switch; any other takes one value.

    A field may hold another Flagged, which `or_its_line` makes from that one's line.
    """

    java_class: ClassVar[str]
    flags: ClassVar[dict[str, str]] = {}  # flag: field, in the order in which Weka prints them
    idle_switches: ClassVar[tuple[str, ...]] = ()  # these and the next change no result, and are passed over
    idle_values: ClassVar[tuple[str, ...]] = ()
    lacking: ClassVar[dict[str, str]] = {}  # flag: what it does in Weka
    repeated: ClassVar[tuple[str, ...]] = ()  # flags that stand once for each item of their field
    trailing: ClassVar[str | None] = None  # the flag that names a class whose options follow `--`, at the line's end

    @classmethod
    def short_name(cls) -> str:
        return cls.java_class.rpartition(".")[2]

    @classmethod
    def from_line(cls, line: str) -> Self:
        name, options = split_head(line)
        if not is_called(cls.java_class, name):
            raise WorkbenchError(f"'{name[:200]}' is not available here in place of {cls.short_name()}.")
        values: dict[str, Any] = {}
        settings = cls.settings(_words(options, cls.short_name()))
        for flag, field in cls.flags.items():
            if flag in settings:  # checked one by one, so that a mistake is named by its flag
                _refuse_search(settings[flag], f"{cls.short_name()} {flag}")
                values[field] = getattr(cls.checked({field: settings[flag]}, f"{cls.short_name()} {flag}"), field)
        parsed = cls.checked(values, cls.short_name())
        parsed.check_together(settings)
        _check_length(parsed.spelled(), cls.short_name())  # a saved study holds the line in full, and must read it back
        return parsed

    def check_together(self, settings: Mapping[str, Any]) -> None:
        """Refuse flags that are harmless alone, but that together ask for something that we lack."""

    @classmethod
    def settings(cls, options: Sequence[str]) -> dict[str, Any]:
        """What each flag was given: True, a text or, where it is repeated, a list of texts."""
        settings: dict[str, Any] = {}
        name, words = cls.short_name(), iter(options)
        for flag in words:
            if flag == "--" and cls.trailing:
                inner = settings.get(cls.trailing) or getattr(cls(), cls.flags[cls.trailing]).java_class
                settings[cls.trailing] = f"{inner} {joined(list(words))}"
                break
            if flag in cls.lacking:
                raise WorkbenchError(f"{name} {flag} ({cls.lacking[flag]}) is not available here. Leave it out.")
            if flag in cls.idle_switches:
                continue
            if flag not in cls.flags and flag not in cls.idle_values:
                known = f"Its options are {listing(cls.flags)}." if cls.flags else "It needs none."
                if cls.trailing:
                    known += f" Those of the scheme after {cls.trailing} come last, after --."
                raise WorkbenchError(f"{name} has no option '{flag[:200]}'. {known}")
            switch = flag in cls.flags and cls.model_fields[cls.flags[flag]].annotation is bool
            value = True if switch else next(words, None)
            if value is None:
                raise WorkbenchError(f"{name} {flag} needs a value after it.")
            if flag in cls.repeated:
                settings.setdefault(flag, []).append(value)
            elif flag in settings:
                raise WorkbenchError(f"{name} {flag} is set twice. Keep one.")
            else:
                settings[flag] = value
        return settings

    def spelled(self, brief: bool = False) -> str:
        """The line as Weka prints it or, in brief, with short names and without the defaults."""
        return joined([self.short_name() if brief else self.java_class, *self.option_words(brief)])

    def option_words(self, brief: bool = False) -> list[str]:
        """The words that follow its name, before any quoting."""
        words: list[str] = []
        last: list[str] = []
        defaults = type(self)() if brief else None
        for flag, field in self.flags.items():
            value = getattr(self, field)
            if value is False or value is None or (brief and value == getattr(defaults, field)):
                continue
            if value is True:
                words.append(flag)
            elif flag == self.trailing:
                last = [flag, *trailing_words(value, brief)]
            else:
                for item in value if flag in self.repeated else [value]:
                    words += [flag, _spelled(item, brief)]
        return words + last


def or_its_line(parse: Callable[[str], Flagged]) -> BeforeValidator:
    """Lets a field that holds a Flagged be given that one's line."""
    return BeforeValidator(lambda value: parse(value) if isinstance(value, str) else value)


def one_of(kinds: Sequence[type[Flagged]], line: str, what: str, offered: str) -> Flagged:
    """The line, parsed by whichever of the kinds it names. `what` and `offered` word the refusal of any other."""
    name = split_head(line)[0]
    for kind in kinds:
        if is_called(kind.java_class, name):
            return kind.from_line(line)
    raise WorkbenchError(f"{what} '{name[:200]}' is not available here. {offered} are.")


def trailing_words(inner: Flagged, brief: bool) -> list[str]:
    """A class's name and, after `--`, any options that it has."""
    options = inner.option_words(brief)
    return [inner.short_name() if brief else inner.java_class, *(["--", *options] if options else [])]


def joined(words: Sequence[str]) -> str:
    """Words as one line, with Weka's quotes round any that needs them."""
    return " ".join(word if re.fullmatch(r"""[^\s"'\\]+""", word) else _quoted(word) for word in words)


def _quoted(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _refuse_search(value: object, what: str) -> None:
    if isinstance(value, str) and len(value) <= 200 and SEARCH.fullmatch(value):
        raise WorkbenchError(
            f"{what} is '{value}', but Weka's options take one value each, so that a line means what it does in Weka. "
            "Give each value a learner of its own: the answer allows for picking the best."
        )


def _check_length(options: str, name: str) -> None:
    if len(options) > LONGEST_LINE:
        raise WorkbenchError(f"The options of {name} are over {LONGEST_LINE:,} characters long. Paste one line alone.")
    if options.count("--") > MOST_NESTED:
        raise WorkbenchError(f"{name} has over {MOST_NESTED} schemes inside it. Use fewer.")


def _words(options: str, name: str) -> list[str]:
    # A word processor makes one long dash of the two that stand before a nested scheme's options.
    options = re.sub(r"(?<!\S)[–—](?!\S)", "--", options).translate(TYPOGRAPHY)
    _check_length(options, name)
    try:
        words = shlex.split(options)
        # The Experimenter puts all the options in single quotes, and may add the class's serial number.
        if options.lstrip().startswith("'") and len(words) <= 2 and all(w.lstrip("-").isdigit() for w in words[1:]):
            return shlex.split(re.sub(r'\\(["\\])', r"\1", words[0]))
    except ValueError as error:
        raise WorkbenchError(f"Cannot read the options of {name}: {str(error).lower()}.") from None
    return words


def _spelled(value: object, brief: bool) -> str:
    if isinstance(value, Flagged):
        line = value.spelled(brief)
        return line if brief or " " in line else f"{line} "  # Weka leaves the space that would precede its options
    if not isinstance(value, float):
        return str(value)
    return java_spelled(value).removesuffix(".0" if brief else "")
