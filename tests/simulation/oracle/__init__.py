"""Judges a run by the wire, the journal and the log, and never asks the server what is right."""
