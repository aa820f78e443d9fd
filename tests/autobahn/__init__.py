"""The Autobahn WebSocket test suite, run against our own transport."""
