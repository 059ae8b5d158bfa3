"""From the map's ways and nodes to the first graph."""
