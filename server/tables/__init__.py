"""Tables. Each is one task, the only reader and writer of its state; all else reaches it by `mail`."""
