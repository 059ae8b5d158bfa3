"""Roads: their centre lines, their two ends, and the ground that they cover."""
