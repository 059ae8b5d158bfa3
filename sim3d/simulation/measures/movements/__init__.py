"""What an engineer tabulates for each movement: its capacity, its peak and its storage."""
