"""The game: board, rules, chance, records and bots. No I/O, clock or global chance."""
