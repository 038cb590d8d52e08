"""Made-up markets with planted truth."""

from bidscreen.simulate.design import LOOK_ALIKES, NUISANCES, SAMPLES, Design
from bidscreen.simulate.generate import Simulation, simulate_market

__all__ = ["LOOK_ALIKES", "NUISANCES", "SAMPLES", "Design", "Simulation", "simulate_market"]
