"""Where agents come from, what they are bound for, and how they leave."""
