"""Runs of signals along one street: their travel times, and the trajectories along them."""
