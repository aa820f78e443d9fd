"""Measures Moguls against its targets and its peers: `python -m moguls.loadtest.bench`. Not in the wheel."""
