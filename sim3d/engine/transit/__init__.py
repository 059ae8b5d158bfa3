"""Buses at their stops, and the people who ride them."""
