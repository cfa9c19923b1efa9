"""Mends what the network got wrong. A better network makes these needless."""
