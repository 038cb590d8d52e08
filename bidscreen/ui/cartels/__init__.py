"""The parts of the Cartels and Cartel models pages."""
