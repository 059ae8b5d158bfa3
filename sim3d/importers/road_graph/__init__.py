"""Roads as a map or a network draws them, tidied and eased until the compiler accepts them."""
