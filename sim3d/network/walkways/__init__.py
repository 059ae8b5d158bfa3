"""Where people walk: sidewalks, crosswalks and doors."""
