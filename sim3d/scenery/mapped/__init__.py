"""What a level places itself, as an imported map does: buildings, land, water, tracks and trees."""
