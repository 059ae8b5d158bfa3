"""Why an agent does what it does, and where it means to go."""
