from streamlit.testing.v1 import AppTest


def test_drawing_a_page_again_gives_way_to_a_click_that_is_waiting():
    def script():
        import streamlit as st
        from streamlit.runtime.scriptrunner import RerunData, get_script_run_ctx

        from workbench.ui.workspace import run_again, workspace

        space, context = workspace(), get_script_run_ctx()
        if not space.choices:
            space.choices["pressed"] = True
            context.script_requests.request_rerun(RerunData(query_string="the=click"))
            run_again()
        st.text(context.query_string)

    assert AppTest.from_function(script, default_timeout=180).run().text[0].value == "the=click"
