"""The measurements behind `docs/design/`. The manual prints their output from `docs/measured/`."""
