"""The workspace: datasets and their batches in DuckDB, and what users save beside them."""
