"""One viewer's look at a run: the 3D scene, the selection and the commands."""
