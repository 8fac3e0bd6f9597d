"""Receivers of results: the terminal, and files of metrics, predictions and bad rows."""
