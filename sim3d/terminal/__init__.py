"""Shows a run as text: animated on a terminal, or frame by frame in a pipe."""

from sim3d.terminal.showing import watching

__all__ = ["watching"]
