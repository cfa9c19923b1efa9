"""Shapes that the project makes itself, with sketches of them, so that its model owes nothing to anyone."""
