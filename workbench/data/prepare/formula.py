"""The formula of a derived column, such as `bmi = weight / (height / 100) ^ 2`. It is parsed, and never run as code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import isfinite
from typing import TYPE_CHECKING, Literal

from workbench.data.files.opened import excerpt
from workbench.errors import WorkbenchError

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

LONGEST = 4000
DEEPEST = 50
LONGEST_NAME = 200
WORDS = ("and", "or", "not", "in", "is")
PLAIN_NAME = r"[^\W\d][\w.]*"
# A run of one operator is one flat rule, so a sum of many items is not deep.
GRAMMAR = rf"""
    start: (NAME | QUOTED_NAME) _EQUALS any
    ?any: all (_OR all)*
    ?all: negated (_AND negated)*
    ?negated: _NOT negated -> not | comparison
    ?comparison: sum ((RELATION | EQUAL) sum)*
        | sum _IN "(" any ("," any)* ")" -> in
        | sum _NOT _IN "(" any ("," any)* ")" -> not_in
        | sum _IS NAME -> is
        | sum _IS _NOT NAME -> is_not
    ?sum: product (SIGN product)*
    ?product: signed (FACTOR signed)*
    ?signed: SIGN signed | power
    ?power: atom (RAISE signed)?
    ?atom: NUMBER | TEXT | NAME | QUOTED_NAME | "(" any ")" | NAME "(" (any ("," any)*)? ")" -> call

    _OR.2: /or(?![\w.])|\|\|?/i
    _AND.2: /and(?![\w.])|&&?/i
    _NOT.2: /not(?![\w.])|!(?!=)/i
    _IN.2: /in(?![\w.])/i
    _IS.2: /is(?![\w.])/i
    _EQUALS: "="
    EQUAL: /==?/
    RELATION: /<=|>=|<>|!=|[<>≤≥≠]/
    SIGN: /[-+−–]/
    FACTOR: /\*(?!\*)|[\/×÷]/
    RAISE: /\^|\*\*/
    NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?(?![\w.])/
    TEXT: /"([^"]|"")*"|'([^']|'')*'|[“„][^“”]*[“”]|‘[^’]*’/
    NAME: /{PLAIN_NAME}/
    QUOTED_NAME: /\[[^\[\]]+\]|`([^`]|``)+`/
    %ignore /\s+/
"""
SPELLINGS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "−": "-", "–": "-", "×": "*", "÷": "/", "**": "^"}
Form = Literal["number", "text", "column", "missing", "arithmetic", "comparison", "in", "call"]


@dataclass(frozen=True)
class Node:
    """A part of a formula, from character `start` to `end`. `signs` stand between its `parts`.

    `word` is a number as typed, a text, a column's name or a function's. `and`, `or` and `not` count as functions.
    """

    form: Form
    start: int
    end: int
    word: str = ""
    parts: tuple["Node", ...] = ()
    signs: tuple[str, ...] = ()

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class FormulaError(WorkbenchError):
    """A fault at one place in a formula."""

    def __init__(self, line: str, start: int, end: int, cause: str) -> None:
        place = f"at character {start + 1} ({excerpt(line[start:end])})" if start < len(line) else "at its end"
        super().__init__(f"In the formula {excerpt(line)}, {place}: {cause}")
        self.start = start


@dataclass(frozen=True)
class Formula:
    line: str
    name: str
    root: Node

    @property
    def expression(self) -> str:
        """What follows the name and its =."""
        head = re.match(r"\s*(?:\[[^]]*]|`(?:[^`]|``)+`|[^=]*)\s*=", self.line)
        return " ".join(self.line[head.end() if head else 0 :].split())

    def fault(self, node: Node, cause: str) -> FormulaError:
        return FormulaError(self.line, node.start, node.end, cause)


def parse_formula(line: str) -> Formula:
    from lark import UnexpectedInput

    if len(line) > LONGEST:
        raise WorkbenchError(
            f"A formula has {len(line):,} characters, and the most allowed is {LONGEST:,}. Derive its parts first."
        )
    try:
        name, tree = _parser().parse(line).children
    except UnexpectedInput as error:
        token = getattr(error, "token", None)
        start = len(line) if token is not None and token.type == "$END" else error.pos_in_stream or 0
        raise FormulaError(line, start, start + 20, _why(line, start)) from None
    named = _unquoted(name).strip()
    if not 0 < len(named) <= LONGEST_NAME or not named.isprintable():
        raise FormulaError(
            line, 0, len(str(name)), f"a column's name must have 1 to {LONGEST_NAME} printable characters."
        )
    return Formula(line, named, _node(line, tree, 1))


def in_formula(name: str) -> str:
    """A column's name as a formula spells it."""
    if re.fullmatch(PLAIN_NAME, name) and name.casefold() not in (*WORDS, "missing"):
        return name
    return f"[{name}]" if not set(name) & set("[]") else "`" + name.replace("`", "``") + "`"


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(GRAMMAR, parser="lalr", propagate_positions=True)


def _node(line: str, tree: "Tree[Token] | Token", depth: int) -> Node:
    if isinstance(tree, str):
        return _leaf(line, tree)
    start, end, rule = tree.meta.start_pos, tree.meta.end_pos, str(tree.data)
    if depth > DEEPEST:
        raise FormulaError(line, start, end, f"it is nested more than {DEEPEST} deep. Derive its parts first.")

    def nodes(children: "list[Tree[Token] | Token]") -> tuple[Node, ...]:
        return tuple(_node(line, child, depth + 1) for child in children)

    def call(function: str, *parts: Node) -> Node:
        return Node("call", start, end, function, parts)

    first, *rest = tree.children
    if rule == "call":
        return call(str(first).casefold(), *nodes(rest))
    if rule in ("any", "all", "not"):
        return call({"any": "or", "all": "and"}.get(rule, rule), *nodes(tree.children))
    if rule == "signed":
        sign, [part] = _sign(first), nodes(rest)
        if part.form == "number":
            return Node("number", start, end, repr(float(part.word) * (-1 if sign == "-" else 1)))
        return Node("arithmetic", start, end, parts=(Node("number", start, start, "0"), part), signs=(sign,))
    if rule in ("is", "is_not"):
        tested, word = nodes(tree.children)
        if word.form != "missing":
            raise FormulaError(line, word.start, word.end, "only 'missing' can follow 'is'. To compare, use =.")
        return call("missing", tested) if rule == "is" else call("not", call("missing", tested))
    if rule in ("in", "not_in"):
        among = Node("in", start, end, parts=nodes(tree.children))
        return among if rule == "in" else call("not", among)
    form: Form = "comparison" if rule == "comparison" else "arithmetic"
    return Node(form, start, end, parts=nodes(tree.children[::2]), signs=tuple(map(_sign, tree.children[1::2])))


def _leaf(line: str, token: "Token") -> Node:
    start, end = token.start_pos or 0, token.end_pos or 0
    if token.type == "NUMBER":
        if not isfinite(float(token)):
            raise FormulaError(line, start, end, "this number is too large.")
        return Node("number", start, end, str(token))
    if token.type == "NAME" and token.casefold() == "missing":
        return Node("missing", start, end)
    return Node("text" if token.type == "TEXT" else "column", start, end, _unquoted(token))


def _sign(token: object) -> str:
    return SPELLINGS.get(str(token), str(token))


def _unquoted(token: object) -> str:
    text = str(token)
    return text[1:-1].replace(2 * text[0], text[0]) if text[0] in "\"'`[“„‘" else text


def _why(line: str, at: int) -> str:
    """What is likely wrong where the parser stopped."""
    before, rest = line[:at].rstrip(), line[at:]
    outside = re.sub(r""""[^"]*"|'[^']*'|\[[^]]*]|`[^`]*`""", "_", before)
    if "=" not in outside:
        return "it must start with the new column's name and =, as in bmi = … or, with spaces, [body mass] = …"
    if not rest:
        return "a bracket is not closed." if outside.count("(") > outside.count(")") else "a value must follow."
    if re.match(r",\d", rest) and before[-1].isdigit():
        return "write a decimal with a point, as in 2.5."
    if rest[0] == ";":
        return "separate a function's values with commas, and give each formula by itself."
    if rest[0] in "\"'`[“„‘" and not re.match(r""""[^"]*"|'[^']*'|\[[^][]+]|`[^`]+`""", rest):
        return f"this {rest[0]} is not closed."
    if rest[0] == ")":
        return "a value must come before it." if outside.count("(") > outside.count(")") else "no bracket is open."
    if re.match(r"[\w\"'`\[(]", rest):
        return "an operator such as * is lacking, or a name with spaces or signs needs brackets, as in [serum sodium]."
    return "this cannot stand here."
