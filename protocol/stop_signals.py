"""The signals that ask any of our commands to stop."""

import signal


def stop_signals() -> list[signal.Signals]:
    """On Windows, another program asks for a stop with Ctrl-Break. Under nohup, SIGHUP stays ignored."""
    return [
        each
        for each in signal.Signals
        if each.name in ("SIGINT", "SIGTERM", "SIGBREAK")
        or (each.name == "SIGHUP" and signal.getsignal(each) != signal.SIG_IGN)
    ]
