"""Rain, road wear, breakdowns, accidents and obstacles."""
