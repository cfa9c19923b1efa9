"""What `vrsketch bench` times."""
