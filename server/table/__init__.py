"""One table as a state machine: `Table.handle` says what to store, send and schedule."""
