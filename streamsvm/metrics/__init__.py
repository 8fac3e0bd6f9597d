"""How the served answers did."""
