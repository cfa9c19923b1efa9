"""What a drawing shows: its objects, and what each stroke is to them. No network is needed for that."""
