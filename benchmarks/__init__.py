"""The measurements behind `docs/performance.md` and `docs/validation.md`."""
