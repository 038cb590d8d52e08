"""Made-up markets with planted truth."""

from bidscreen.simulate.design import Design
from bidscreen.simulate.generate import Simulation, simulate_market

__all__ = ["Design", "Simulation", "simulate_market"]
