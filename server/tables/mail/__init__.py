"""The only way to a table: letters, the inbox that holds them, and the door that posts them."""
