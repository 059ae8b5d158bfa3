"""From timing plans to the phases of a level."""
