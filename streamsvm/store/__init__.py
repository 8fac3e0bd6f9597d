"""How state is kept: as plain values, in a file, and from one format to the next."""
