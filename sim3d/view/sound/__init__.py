"""The city's sound: clips made by `synthesis`, chosen by `soundscape`, played by `speakers`."""
