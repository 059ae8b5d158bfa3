"""What is drawn into the scene to explain it."""
