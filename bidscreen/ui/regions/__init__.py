"""The parts of the Where page."""
