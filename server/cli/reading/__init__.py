"""Reading a log back, for `moguls logs`. Whatever its size, only a bounded part is remembered."""
