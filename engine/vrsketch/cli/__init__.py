"""The `vrsketch` command."""
