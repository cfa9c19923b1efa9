"""The child process that runs PyTorch for Blender."""
