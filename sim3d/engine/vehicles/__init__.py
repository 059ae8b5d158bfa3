"""Driving along a road: sensing, car following, lane changes and overtaking."""
