"""The document's text and tables as LaTeX."""

import re

from workbench.report.document import Document
from workbench.report.layout import LONGEST_WORD, PADDING, TEXT_WIDTH, Panel, panels, verbatim_size
from workbench.report.pictures import picture
from workbench.views.kit.blocks import Block, Exhibit, Figure, Paragraph, Strong, Table, Verbatim

# Signs are spelled as commands, so that a table in a Latin script also compiles with pdflatex.
_COMMANDS = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "-": "-{}",
    "\xa0": "~",
    "\N{EM SPACE}": r"\hspace*{1em}",
    "\u200e": "",
    "\n": r"\leavevmode\linebreak{}",
    "−": "$-$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≠": r"$\neq$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "\ue000": r"\allowbreak{}",
}
_ESCAPES = str.maketrans(_COMMANDS)
_LONG_WORD = re.compile(rf"\S{{{LONGEST_WORD + 1},}}")
_SIDES = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}
PACKAGES = r"\usepackage{array,booktabs,float,longtable}"
PREAMBLE = rf"""% Compile with xelatex or lualatex. pdflatex will do where all the text is in a Latin script.
\documentclass[10pt,a4paper]{{article}}
\usepackage[margin=20mm]{{geometry}}
\usepackage{{graphicx,iftex}}
{PACKAGES}
\usepackage[font=small,labelfont=bf,labelsep=period,justification=raggedright,singlelinecheck=false,skip=4pt]{{caption}}
\ifPDFTeX
  \usepackage[T1]{{fontenc}}
  \usepackage{{lmodern}}
  \DeclareUnicodeCharacter{{03B3}}{{\ensuremath{{\gamma}}}}
  \DeclareUnicodeCharacter{{03B5}}{{\ensuremath{{\varepsilon}}}}
\else
  \usepackage{{fontspec}}
  % Both have Greek and Cyrillic. For another script, name a font that has it.
  \IfFontExistsTF{{Times New Roman}}{{\setmainfont{{Times New Roman}}}}{{%
    \IfFontExistsTF{{Liberation Serif}}{{\setmainfont{{Liberation Serif}}}}{{}}}}
  \IfFontExistsTF{{Courier New}}{{\setmonofont{{Courier New}}}}{{%
    \IfFontExistsTF{{Liberation Mono}}{{\setmonofont{{Liberation Mono}}}}{{}}}}
\fi
\tracinglostchars=3 % a letter that the font lacks is an error, not a gap
\setlength{{\parindent}}{{0pt}}
\setlength{{\parskip}}{{6pt}}
\setlength{{\LTleft}}{{0pt}}
\setlength{{\LTcapwidth}}{{\textwidth}}
\raggedright
"""


def escaped(text: str) -> str:
    """LaTeX that prints the text as it is."""
    text = _LONG_WORD.sub(lambda word: "\ue000".join(re.findall(".{1,4}", word[0])), text)
    return text.translate(_ESCAPES)


def file_stem(exhibit: Exhibit) -> str:
    """A name for its files, with none of the user's text in it."""
    return f"{type(exhibit).__name__.lower()}-{'a' if exhibit.appendix else ''}{exhibit.number:02}-{exhibit.key}"


def document_latex(document: Document) -> str:
    """The whole report. It reads its tables from tables/ and its figures from figures/."""
    parts = [
        PREAMBLE + r"\begin{document}",
        rf"{{\LARGE\bfseries {escaped(document.title)}\par}}",
        escaped(document.subtitle),
    ]
    appendix = next((section for section in document.sections if section.appendix), None)
    for section in document.sections:
        if section is appendix:
            parts += [
                rf"\setcounter{{{kind}}}{{0}}\renewcommand{{\the{kind}}}{{A\arabic{{{kind}}}}}"
                for kind in ("table", "figure")
            ]
        if section.title:
            parts.append(rf"\section*{{{escaped(section.title)}}}")
        parts += filter(None, map(_block, section.blocks))
    return "\n\n".join([*parts, "\\end{document}\n"])


def table_latex(table: Table) -> str:
    """A table to `\\input` into a paper. Its columns are shares of the line, so it fits any page."""
    parts = [f"% Needs {PACKAGES}", r"\begingroup", rf"\setlength{{\tabcolsep}}{{{PADDING:g}pt}}"]
    parts.append(r"\renewcommand{\arraystretch}{1.15}")
    shown = panels(table)
    note = table.note and rf"\noindent{{\footnotesize\raggedright {escaped(table.note)}\par}}"
    for index, panel in enumerate(shown):
        if index:
            parts.append(r"\addtocounter{table}{-1}")
        parts += filter(None, _panel(table, panel, not index, note if panel is shown[-1] else ""))
    return "\n".join([*parts, "\\endgroup\n"])


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return (rf"\textbf{{{escaped(block.lead)}}} " if block.lead else "") + escaped(block.text)
        case Verbatim():
            # Not the verbatim environment, which a label could end.
            lines = [line.translate(_ESCAPES).replace(" ", "\\ ") for line in block.text.splitlines()]
            body = "\n".join(rf"\mbox{{}}{line}\par" for line in lines)
            return f"{{\\ttfamily\\frenchspacing\\parskip=0pt{_type_size(verbatim_size(block.text))}\n{body}\\bigskip}}"
        case Table():
            return rf"\input{{tables/{file_stem(block)}}}"
        case Figure():
            width = picture(block).size[0] / TEXT_WIDTH
            return (
                "\\begin{figure}[H]\n\\centering\n"
                f"\\includegraphics[width={width:.3f}\\linewidth]{{figures/{file_stem(block)}.pdf}}\n"
                f"\\caption[]{{{escaped(f'{block.caption} {block.note}'.strip())}}}\n\\end{{figure}}"
            )
    return ""


def _cell(text: str) -> str:
    return rf"\textbf{{{escaped(text)}}}" if isinstance(text, Strong) else escaped(text)


def _type_size(size: float) -> str:
    return rf"\fontsize{{{size:g}}}{{{1.2 * size:g}}}\selectfont"


def _panel(table: Table, panel: Panel, first: bool, note: str) -> list[str]:
    across = len(panel.header)
    columns = "".join(
        rf">{{{_SIDES[align]}\arraybackslash}}p{{\dimexpr {width / TEXT_WIDTH - 0.00005:.4f}\linewidth-2\tabcolsep}}"
        for width, align in zip(panel.widths, panel.aligns, strict=True)
    )
    head = [r"\toprule"]
    if table.spanner:
        over = rf"\multicolumn{{{across - table.stubs}}}{{c}}{{\textbf{{{escaped(table.spanner)}}}}}"
        head += [rf"{'& ' * table.stubs}{over} \\", rf"\cmidrule{{{table.stubs + 1}-{across}}}"]
    head += [" & ".join(rf"\textbf{{{escaped(name)}}}" for name in panel.header) + r" \\", r"\midrule"]
    caption = rf"\caption{{{escaped(table.caption)}}}\label{{tab:{file_stem(table)}}}" if first else ""
    whole = rf"p{{\dimexpr {sum(panel.widths) / TEXT_WIDTH - 0.001:.4f}\linewidth-2\tabcolsep}}"
    rows = [
        " & ".join(map(_cell, row)) + r" \\"
        if len(row) == across
        else rf"\multicolumn{{{across}}}{{{whole}}}{{\textbf{{\textit{{{escaped(row[0])}}}}}}} \\*"
        for row in panel.rows
    ]
    caption = caption or r"\caption[]{Continued.}"
    if panel.short:
        body = [rf"\begin{{tabular}}{{{columns}}}", *head, *rows, r"\bottomrule", r"\end{tabular}\par\smallskip"]
        return [r"\begin{table}[H]", caption, _type_size(panel.size), *body, note, r"\end{table}"]
    return [
        _type_size(panel.size),
        rf"\begin{{longtable}}{{{columns}}}",
        *[rf"{caption} \\", *head, r"\endfirsthead"],
        *[*head, r"\endhead", r"\bottomrule", r"\endfoot"],
        *rows,
        r"\end{longtable}",
        note and rf"\vspace{{-\LTpost}}\nopagebreak{note}",
    ]
