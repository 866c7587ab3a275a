"""ARFF's words and quotes, as Weka's tokenizer sees them."""

import re

QUOTES = ("'", '"')
_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
# A comment, a quoted value, a bare word, a brace, or a quotation mark that is never closed.
TOKEN = re.compile(rf"""%.*|{_QUOTED}|[^\x00- ,{{}}%'"][^\x00- ,{{}}%]*|[{{}}'"]""", re.DOTALL)
ESCAPE = re.compile(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?|.)", re.DOTALL)
CONTROLS = {"a": "\a", "b": "\b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
ESCAPED = str.maketrans(
    {chr(code): f"\\{code:03o}" for code in range(32)}
    | {"\\": "\\\\", "'": "\\'", '"': '\\"', "%": "\\%", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
)
NEEDS_QUOTES = re.compile(r"""[\x00-\x20\s,{}%'"\\\ufeff]|^\??$|^@""")


def tokens(line: str) -> list[str]:
    """A line's words, still in their quotes. Commas and spaces both only part them."""
    found = TOKEN.findall(line)
    return found[:-1] if found and found[-1][0] == "%" else found


def unquoted(token: str) -> str:
    if token[0] not in QUOTES:
        return token
    return ESCAPE.sub(_unescaped, token[1:-1]) if "\\" in token else token[1:-1]


def quoted(value: str) -> str:
    return f"'{value.translate(ESCAPED)}'" if NEEDS_QUOTES.search(value) else value


def _unescaped(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 8)) if escape[1][0] in "01234567" else CONTROLS.get(escape[1], escape[1])
