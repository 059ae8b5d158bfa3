"""From nodes and links to roads that the network compiler accepts."""
