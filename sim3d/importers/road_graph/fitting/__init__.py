"""The passes that turn the graph into a level that the compiler accepts."""
