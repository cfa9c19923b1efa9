"""Drawing in a headset, on top of Blender's VR Scene Inspection."""
