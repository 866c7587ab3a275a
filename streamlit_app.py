"""The app, for `streamlit run streamlit_app.py`. The command `workbench` runs this same file."""

from workbench.ui.main import main

main()
