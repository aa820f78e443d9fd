"""The shapes of the admin API's answers, for the OpenAPI document."""

from msgspec import UNSET, Struct, UnsetType

from moguls.protocol.server_messages import ChatLine, Listing, Person, Snapshot, TableInfo
from moguls.protocol.values import Status
from moguls.server.gateway.finished_games import Result
from moguls.server.observe.figures import Sample
from moguls.server.observe.metrics import WebhookBacklog


class ApiError(Struct, forbid_unknown_fields=True):
    """`error` is a code for programs, and `message` a sentence for people."""

    error: str
    message: str


class FromNode(Struct, forbid_unknown_fields=True):
    """`node` is the URL that the node advertises."""

    node: str


class NodeFailure(FromNode):
    """A node that could not be asked, or that refused."""

    error: str
    message: str


class NodeOutcome(FromNode):
    """A node that did as it was told, or else why it did not."""

    error: str | UnsetType = UNSET
    message: str | UnsetType = UNSET


class NodeStatus(FromNode):
    """A node's figures. `samples` cover its last five minutes."""

    version: str
    uptime_s: int
    ready: bool
    draining: bool
    overloaded: bool
    paused: bool
    connections: int
    max_connections: int
    tables: dict[Status, int]
    max_tables: int
    deepest_inbox: int
    guests: int
    max_guests: int
    store_bytes: int
    store_full: bool
    resignations: dict[str, int]
    samples: list[Sample]
    announcement: str | UnsetType = UNSET
    store_room_bytes: int | UnsetType = UNSET
    webhook: WebhookBacklog | UnsetType = UNSET


class FoundTable(Listing, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One that is `closed` is only in the store."""

    node: str
    people: list[Person]
    closed: bool = False
    finished_at: str | UnsetType = UNSET


class FoundHere(FromNode):
    """One node's newest tables that match, and how many match in all."""

    total: int
    tables: list[FoundTable]


class NodeTotal(NodeOutcome):
    """How many tables match at a node, or else why it could not be asked."""

    total: int | UnsetType = UNSET


class Found(Struct, forbid_unknown_fields=True):
    """The newest tables that match, and how many match in all."""

    total: int
    tables: list[FoundTable]
    nodes: list[NodeTotal]


class TableReport(FromNode):
    """A table, with a `snapshot` once its game has begun. One that is `closed` has any `result` instead."""

    table: TableInfo
    chat: list[ChatLine]
    spectators: list[Person]
    snapshot: Snapshot | UnsetType = UNSET
    reference: str | UnsetType = UNSET
    closed: bool = False
    result: Result | UnsetType = UNSET


class PlayerRemoved(FromNode):
    removed: str


class TableClosed(FromNode):
    closed: str


class Draining(FromNode):
    draining: bool
