"""The window: Ursina, the keys and the mouse."""
