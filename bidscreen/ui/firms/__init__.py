"""The parts of the pages on firms and buyers."""
