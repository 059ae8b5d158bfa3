"""The world's tables, the tick that advances them, and what every agent shares."""
