"""What the port answers over HTTP, and the way in to the gateway."""
