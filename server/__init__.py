"""The server. Its interface is the `moguls` command; every module here is private."""
