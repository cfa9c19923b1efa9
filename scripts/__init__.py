"""Set-up and packaging. These use the standard library and pip alone."""
