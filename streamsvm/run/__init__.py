"""A stream on its way through a model. Start with loop.py."""
