"""Learning environments for signal control. They need the `rl` extra."""

try:
    import gymnasium

    from sim3d.rl.many_signals import ManySignalsEnv
    from sim3d.rl.one_signal import SignalEnv
except ModuleNotFoundError as error:
    raise ImportError(f"sim3d.rl needs {error.name}: pip install 'sim3d[rl]'") from error

__all__ = ["ManySignalsEnv", "SignalEnv"]

gymnasium.register("sim3d/Signal-v0", entry_point="sim3d.rl:SignalEnv")
