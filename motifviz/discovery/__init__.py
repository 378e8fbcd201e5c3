"""Motif discovery: the engines, and the refinement, ranking and verdict that they share."""
