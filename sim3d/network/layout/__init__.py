"""The network as shapes on the ground, for whoever draws or records it."""
