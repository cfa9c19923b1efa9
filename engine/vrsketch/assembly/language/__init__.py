"""Parsing, printing and running programs."""
