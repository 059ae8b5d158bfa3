"""The city without its agents: ground, buildings, furniture, light and weather."""
