"""How the numbers in the bots' styles were found. Run `python -m moguls.loadtest.simulate.tuning`."""
