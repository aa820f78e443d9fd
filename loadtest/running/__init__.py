"""The processes of a run: generators, their coordinator, and the server under test."""
