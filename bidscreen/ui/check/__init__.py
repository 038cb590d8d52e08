"""The parts of the page that checks one tender."""
