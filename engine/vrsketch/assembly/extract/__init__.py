"""From boxes to a program."""
