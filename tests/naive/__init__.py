"""Slow, obvious twins of the engines. They share no code with the package."""
