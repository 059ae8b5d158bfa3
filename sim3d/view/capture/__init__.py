"""Screenshots and films, drawn with no window."""
