"""From sockets to tables: who is connected, and where each message goes."""
