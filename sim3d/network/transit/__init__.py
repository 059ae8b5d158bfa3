"""Bus stops."""
