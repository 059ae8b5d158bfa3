"""Moving across a road: lane changes, passing, overtaking and pulling over."""
