"""Words quoted so that a shell hands them to the workbench as they are."""

import os
import re
import shlex
from collections.abc import Sequence
from typing import Literal

Shell = Literal["posix", "cmd", "powershell"]
TITLES: dict[Shell, str] = {"posix": "a terminal", "cmd": "Command Prompt", "powershell": "PowerShell"}
# This computer's shells, the usual one first.
OWN: tuple[Shell, ...] = ("cmd", "powershell") if os.name == "nt" else ("posix",)
# PowerShell reads 1e3, 007 and 2kb as numbers, and splits -a.b in two.
BARE_ON_WINDOWS = re.compile(r"--[a-z-]+|[A-Za-z][\w.:\\/-]*|(0|[1-9]\d{0,8})(\.\d{0,8}[1-9])?", re.ASCII)
# PowerShell 5.1 and 7 differ over quotes in an argument. The first ignores this setting, and the second then agrees.
AS_POWERSHELL_5 = "$PSNativeCommandArgumentPassing = 'Legacy'"


def joined(words: Sequence[str], shell: Shell) -> str:
    """One command. Windows' two shells get the same one, unless a word holds something such as `$` or `"`."""
    if shell == "posix":
        return shlex.join(words)
    if shell == "cmd":
        # One percent sign is harmless, but two can enclose a variable's name, even from different words.
        may_expand = "".join(words).count("%") > 1
        return " ".join(_for_cmd(word, may_expand) for word in words)
    line = " ".join(map(_for_powershell, words))
    return f"& {{ {AS_POWERSHELL_5}; {line} }}" if any(map(_needs_own_quotes, words)) else line


def _for_program(word: str) -> str:
    """By Microsoft's rules for C. Unlike a backslash, a doubled quote keeps a shell's count of quotes even."""
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""') + '"'


def _for_cmd(word: str, may_expand: bool) -> str:
    if BARE_ON_WINDOWS.fullmatch(word):
        return word
    if "\n" not in word and not (may_expand and "%" in word):
        return _for_program(word)
    # A caret escapes only outside quotes, so the quotes get one too.
    return re.sub(r'[()%!^"<>&|]', r"^\g<0>", _for_program(word)).replace("\n", "^\n\n")


def _needs_own_quotes(word: str) -> bool:
    """PowerShell 5.1 drops an empty word, and escapes nothing in the others."""
    return not word or '"' in word or word.endswith("\\")


def _for_powershell(word: str) -> str:
    if _needs_own_quotes(word):
        word = _for_program(word)
    elif BARE_ON_WINDOWS.fullmatch(word):
        return word
    elif not set(word) & set("$`“”„"):
        return f'"{word}"'
    # PowerShell ends a string at a curly single quote too.
    return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'"
