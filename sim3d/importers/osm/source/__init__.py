"""The map file: its objects, their tags, and their places in metres."""
