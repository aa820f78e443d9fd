"""All that is around the server in a run: the network, the players and the store."""
