"""Walking: sensing, steering round others, and waiting at kerbs."""
