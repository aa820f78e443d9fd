"""The real node under faults, on memory streams and the mock clock. One seed repeats a run exactly."""
