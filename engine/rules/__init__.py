"""The rules. `allowed` says what may be done, and the other modules do it."""
