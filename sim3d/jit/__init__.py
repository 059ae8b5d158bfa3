"""Compiling to machine code. Only this package knows numba."""
