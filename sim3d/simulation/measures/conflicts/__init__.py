"""Conflicts between road users: finding them, and weighing them."""
