"""The read-only tables that the engine runs on, and how a shaped network is packed into them."""
