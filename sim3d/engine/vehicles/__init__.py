"""Driving along a road: sensing, car following and making for a target."""
