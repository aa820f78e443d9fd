"""A small WebSocket client on raw sockets, lean enough for 10,000 connections on one core."""
