"""Signal phases and their times."""
