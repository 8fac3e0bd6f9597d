"""From a record's values to the sparse vector that the weights meet."""
