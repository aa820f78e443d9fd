"""What squares, cash and whole positions are worth."""
