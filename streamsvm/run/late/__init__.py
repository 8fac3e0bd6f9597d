"""Late labels: records wait on disk, and are learned at an age that favours no class."""
