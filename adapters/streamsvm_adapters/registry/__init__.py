"""Where schemas come from: a schema registry, or a file."""
