"""Which way each driver and pedestrian goes."""
