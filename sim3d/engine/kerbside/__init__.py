"""Standing beside a lane: parking, deliveries and bus bays."""
