"""What a table keeps in the store, and how that is read back."""
