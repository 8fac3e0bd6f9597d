"""The compiled scanners that turn blocks of text into arrays, without the GIL."""
