"""Studies made with the simulation."""
