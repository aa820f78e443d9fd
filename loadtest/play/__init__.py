"""Simulated players, and the checks on what the server tells them."""
