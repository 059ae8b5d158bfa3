"""What a UTDF file says, in metres and seconds."""
