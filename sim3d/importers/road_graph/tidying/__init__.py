"""The passes that make one node of each junction, and one edge of each road."""
