"""The operators. Each checks, calls a plain function and reports."""
