"""The streets as a graph."""
