"""Paths for people, fitted to the finished streets."""
