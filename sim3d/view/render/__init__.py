"""Meshes, models, shaders and instancing. Nothing here knows of streets."""
