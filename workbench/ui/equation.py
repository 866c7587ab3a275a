"""A model's equation, odds ratios, nomogram and calculator."""

import streamlit as st

from workbench.api.models import TrainedModel
from workbench.errors import WorkbenchError
from workbench.ui.display import chart, download, footnote, notice, say, text_table
from workbench.ui.workspace import workspace


def show_equation(model: TrainedModel, key: str) -> None:
    # The tab is drawn again for every value that is typed on the page.
    memo, whose = workspace().memo, (key, model.trained)
    try:
        equation = memo("equation", whose, model.equation)
    except WorkbenchError as error:
        notice(str(error))
        return
    for caution in equation.cautions():
        notice(caution, "warning")
    text, button = st.columns([3, 1], vertical_alignment="center")
    with text:
        say(equation.describe())
    if equation.has_workbook:
        with button.container(horizontal_alignment="right"):
            tip = "An Excel workbook whose formulas give this model's predictions."
            download("Download the calculator", equation.workbook_bytes, "calculator.xlsx", help=tip)
    tables, picture = st.columns([2, 3], gap="large")
    with tables:
        for caption, printed in memo("equation tables", whose, equation.printed).items():
            say(caption)
            text_table(printed, notes=printed.notes)
    with picture:
        try:
            nomogram = memo("nomogram", whose, equation.nomogram)
        except WorkbenchError as error:
            footnote(str(error))
            return
        chart(nomogram.chart, alt="A nomogram of the model")
        footnote(nomogram.reading)
        download("Download the nomogram", lambda: nomogram.to_bytes("svg"), "nomogram.svg", type="tertiary")
