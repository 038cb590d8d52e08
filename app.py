"""The dashboard's entry. The other pages are in pages/."""

import streamlit as st

# `streamlit run` imports this file once for its `app`, and then runs it as the first page.
if __name__ == "__main__":
    from bidscreen.ui import shell, start

    start.show(shell.open_page("Find rigged tenders"))
else:
    from bidscreen.ui.server import single_user

    app = st.App(__file__, **single_user.app_arguments())
