"""The wire: messages, codecs, patches, and a client. docs/python.md covers the names exported here."""

from moguls.protocol.client.api import Client, connect
from moguls.protocol.client.errors import Disconnected, Refusal
from moguls.protocol.client.view import GameView
from moguls.protocol.values import Settings

__all__ = ["Client", "Disconnected", "GameView", "Refusal", "Settings", "connect"]
