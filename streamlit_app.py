"""The app, for `streamlit run streamlit_app.py`. The command `workbench` runs this same file."""

import streamlit as st

from workbench.ui.server import routes, safeguards


def script() -> None:
    from workbench.ui.main import main

    main()


# `streamlit run` looks for this very call, and then runs the file before it serves anything.
app = st.App(script, routes=routes(), middleware=safeguards())
