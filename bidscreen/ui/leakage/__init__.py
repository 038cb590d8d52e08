"""The parts of the Bid leakage page."""
