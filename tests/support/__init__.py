"""What the tests share: a server as a process, a server in memory, and a bare client for both."""
