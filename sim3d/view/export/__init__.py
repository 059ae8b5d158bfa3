"""The scene as plain data, for a renderer other than Panda3D's. Nothing here needs OpenGL."""
