"""Each offered command is given to the shell that it is for, wherever that shell is at hand."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from workbench import shells
from workbench.errors import quoted

PLAIN = ["--filter", "age>50", "a | b & c", "it's (x)", "Ηλικία ≥ 3", "a,b;c", "007", "1e3", "2kb", "0.50", "0.3", "12"]
PLAIN += [r"C:\Οι ασθενείς\a.csv", "-a.b", "@x", "#1", "{a}", "a^b", "a != b", "SpO2 %", "’"]
ODD = [
    'say "no & yes" twice',
    'a"b',
    "$HOME",
    "`n",
    "“x”",
    "%PATH%",
    "5% & <(x)> ^",
    "%PA",
    "TH%",
    "",
    "C:\\a b\\",
    'a\\"b',
]
ECHO = "import json, sys; print(json.dumps(sys.argv[1:]))"
HERE = {"cmd": os.name == "nt", "posix": os.name != "nt", "powershell": os.name != "nt" and bool(shutil.which("pwsh"))}


def received(words, shell, folder, before=""):
    (folder / "echo.py").write_text(ECHO)
    program = os.path.basename(sys.executable)  # noqa: PTH119
    line = before + shells.joined([program, "echo.py", *words], shell)
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    quiet = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    command = ["pwsh", "-NoProfile", "-Command", line] if shell == "powershell" else line
    how = {"shell": shell != "powershell", "cwd": folder, "env": os.environ | quiet | {"PATH": path}}
    return json.loads(subprocess.run(command, capture_output=True, check=True, timeout=120, **how).stdout)


@pytest.mark.parametrize("words", [PLAIN, PLAIN + ODD], ids=["plain", "odd"])
@pytest.mark.parametrize("shell", [shell for shell, is_here in HERE.items() if is_here])
def test_a_shell_hands_over_each_word_as_it_was(shell, words, tmp_path):
    assert received(words, shell, tmp_path) == words
    if shell == "powershell":
        assert received(words, shell, tmp_path, before=f"{shells.AS_POWERSHELL_5}; ") == words


def test_one_command_serves_both_of_windows_shells_where_it_can():
    assert shells.joined(PLAIN, "cmd") == shells.joined(PLAIN, "powershell")
    words = ["workbench", "compare", r"D:\my ward.csv", "--filter", "age>50", "--seed", "2"]
    assert shells.joined(words, "cmd") == r'workbench compare "D:\my ward.csv" --filter "age>50" --seed 2'


@pytest.mark.parametrize(
    ("word", "cmd", "powershell"),
    [
        ("cost $US", '"cost $US"', "'cost $US'"),
        ("it's $5", '"it\'s $5"', "'it''s $5'"),
        ("%PATH%", '^"^%PATH^%^"', '"%PATH%"'),
        ("one\ntwo", '^"one^\n\ntwo^"', '"one\ntwo"'),
        ('a "b"', '"a ""b"""', """& { $PSNativeCommandArgumentPassing = 'Legacy'; '"a ""b\"""' }"""),
    ],
)
def test_what_a_shell_would_act_on_is_escaped(word, cmd, powershell):
    assert (shells.joined([word], "cmd"), shells.joined([word], "powershell")) == (cmd, powershell)


def test_a_message_on_windows_has_no_single_quotes_which_command_prompt_would_keep(monkeypatch):
    monkeypatch.setattr(shells, "OWN", ("cmd", "powershell"))
    assert list(map(quoted, ["SpO2 %", "age != 3", r"D:\a b.csv"])) == ['"SpO2 %"', '"age != 3"', r'"D:\a b.csv"']
