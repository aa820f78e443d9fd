"""The parts of the benchmark. Each runs its loads, and gives its targets, text and charts."""
