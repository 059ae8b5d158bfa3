"""Packs the single trips of vehicles, buses and people."""
