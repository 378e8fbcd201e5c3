"""The param models that users hold."""
