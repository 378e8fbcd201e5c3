"""Functions from plain results to HoloViews objects, and logos."""
