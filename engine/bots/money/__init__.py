"""Spending and raising cash."""
