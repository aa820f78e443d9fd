"""Sockets, HTTP and WebSocket. Nothing here knows of tables or of the game."""
