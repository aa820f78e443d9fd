"""From an event to a line on standard output."""
