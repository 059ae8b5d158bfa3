"""Who may enter a junction: requests, right of way, grants and room at the exit."""
