"""What is fitted along the streets: signals, signs, stops, posts, lamps and trees."""
