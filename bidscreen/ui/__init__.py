"""The dashboard's parts, and the package's only Streamlit imports."""
