"""Options as Weka spells them: `-C 1.0 -M -K "weka.classifiers.functions.supportVector.PolyKernel -E 2.0"`."""

import shlex
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np

from workbench.errors import WorkbenchError, listing
from workbench.options import Record
from workbench.weka.schemes import is_called, split_head

# A line that comes out of a paper has been through a word processor.
TYPOGRAPHY = str.maketrans("“”„‘’–—−\N{NO-BREAK SPACE}", '"""\'\'--- ')
LONGEST_LINE = 2000


class Flagged(Record):
    """A Java class of Weka's with its options. A field of type bool is a switch; any other takes one value."""

    java_class: ClassVar[str]
    flags: ClassVar[dict[str, str]] = {}  # flag: field, in the order in which Weka prints them
    idle_switches: ClassVar[tuple[str, ...]] = ()  # these and the next change no result, and are passed over
    idle_values: ClassVar[tuple[str, ...]] = ()
    lacking: ClassVar[dict[str, str]] = {}  # flag: what it does in Weka

    @classmethod
    def short_name(cls) -> str:
        return cls.java_class.rpartition(".")[2]

    @classmethod
    def from_line(cls, line: str) -> Self:
        name, options = split_head(line)
        if not is_called(cls.java_class, name):
            raise WorkbenchError(f"'{name[:200]}' is not available here in place of {cls.short_name()}.")
        values: dict[str, Any] = {}
        settings = cls._settings(options)
        for flag, field in cls.flags.items():
            if flag in settings:  # checked one by one, so that a mistake is named by its flag
                values[field] = getattr(cls.checked({field: settings[flag]}, f"{cls.short_name()} {flag}"), field)
        parsed = cls.checked(values, cls.short_name())
        parsed.check_together(settings)
        return parsed

    def check_together(self, settings: Mapping[str, str | bool]) -> None:
        """Refuse flags that are harmless alone, but that together ask for something that we lack."""

    @classmethod
    def _settings(cls, options: str) -> dict[str, str | bool]:
        settings: dict[str, str | bool] = {}
        name, words = cls.short_name(), iter(_words(options, cls.short_name()))
        for flag in words:
            if flag in cls.lacking:
                raise WorkbenchError(f"{name} {flag} ({cls.lacking[flag]}) is not available here. Leave it out.")
            if flag in cls.idle_switches:
                continue
            if flag not in cls.flags and flag not in cls.idle_values:
                known = f"Its options are {listing(cls.flags)}." if cls.flags else "It needs none."
                raise WorkbenchError(f"{name} has no option '{flag}'. {known}")
            switch = flag in cls.flags and cls.model_fields[cls.flags[flag]].annotation is bool
            value = True if switch else next(words, None)
            if value is None:
                raise WorkbenchError(f"{name} {flag} needs a value after it.")
            if flag in settings:
                raise WorkbenchError(f"{name} {flag} is set twice. Keep one.")
            settings[flag] = value
        return settings

    def spelled(self, brief: bool = False) -> str:
        """The line as Weka prints it or, in brief, with short names and without the defaults."""
        words, defaults = [self.short_name() if brief else self.java_class], type(self)()
        for flag, field in self.flags.items():
            value = getattr(self, field)
            if value is False or (brief and value == getattr(defaults, field)):
                continue
            text = "" if value is True else _spelled(value, brief)
            words += [flag, f'"{text}"' if " " in text else text]
        return " ".join(filter(None, words))


def _words(options: str, name: str) -> list[str]:
    if len(options) > LONGEST_LINE:
        raise WorkbenchError(f"The options of {name} are over {LONGEST_LINE:,} characters long. Paste one line alone.")
    try:
        words = shlex.split(options.translate(TYPOGRAPHY))
        # The Experimenter puts all the options in single quotes, and may add the class's serial number.
        if options.lstrip().startswith("'") and len(words) <= 2 and all(w.lstrip("-").isdigit() for w in words[1:]):
            return shlex.split(words[0].replace('\\"', '"'))
    except ValueError as error:
        raise WorkbenchError(f"Cannot read the options of {name}: {str(error).lower()}.") from None
    return words


def _spelled(value: object, brief: bool) -> str:
    if isinstance(value, Flagged):
        return value.spelled(brief)
    if not isinstance(value, float):
        return str(value)
    if value == 0 or 1e-3 <= abs(value) < 1e7:  # where Java writes no exponent
        return repr(value).removesuffix(".0" if brief else "")
    return np.format_float_scientific(value, trim="0", exp_digits=1).upper().replace("+", "")
