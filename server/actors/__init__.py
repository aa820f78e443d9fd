"""Runs each table as an actor: one task, fed by one channel."""
