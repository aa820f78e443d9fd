"""A game as plain values and back, and the patches between one moment and the next. No rule runs here."""
