"""The steps of the course, each named as its line of the checklist. One that returns has passed.

Between two steps the game rests at Ada's turn, and the proxy lets everything pass.
"""

from moguls.server.drill.steps.additions import unknown_event, unknown_field, unknown_message, unknown_state
from moguls.server.drill.steps.outages import paused, rate_limited, restart, unavailable
from moguls.server.drill.steps.playing import debt, events, game_over, offer, start, turn
from moguls.server.drill.steps.reconnecting import drop_after, drop_before, home, moved, reconnect, silence
from moguls.server.drill.steps.syncing import checksum, gap, patches, ping

__all__ = [
    "checksum",
    "debt",
    "drop_after",
    "drop_before",
    "events",
    "game_over",
    "gap",
    "home",
    "moved",
    "offer",
    "patches",
    "paused",
    "ping",
    "rate_limited",
    "reconnect",
    "restart",
    "silence",
    "start",
    "turn",
    "unavailable",
    "unknown_event",
    "unknown_field",
    "unknown_message",
    "unknown_state",
]
