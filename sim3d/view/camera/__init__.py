"""Where the camera is, how it moves and what it sees. Nothing here draws."""
