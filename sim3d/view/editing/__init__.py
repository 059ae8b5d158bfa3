"""The editor's tools and panels. They only call `sim3d.editor`, and show what comes of it."""
