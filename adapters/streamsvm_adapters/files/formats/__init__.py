"""A reader for each format. `detection` tells which one a file needs."""
