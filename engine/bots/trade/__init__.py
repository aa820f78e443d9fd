"""Judging offers, and making them."""
