"""The load tester. Its interface is `moguls loadtest`; every module here is private."""
