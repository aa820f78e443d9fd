"""The benchmark of what one greedy address can cost a server at its default limits."""
