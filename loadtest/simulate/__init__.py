"""Bots play whole games against each other, with no server, as fast as the machine allows."""
