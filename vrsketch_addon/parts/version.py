"""The version of what parts store in .blend files."""

FORMAT_VERSION = 1
