"""Editable parts: a program in a text, and one box object for each of its cuboids."""
