"""The fault `greedy`: one well-formed client that does the costliest things that the limits allow."""
