"""Records as they arrive: decoding, their shapes in a batch, and the roles of their fields."""
