"""What each kind of work is charged to an address's budget. An ordinary move at a table of four costs 1.

They are fixed numbers and not timings, so that a server behaves alike on every machine. Each errs on the
high side, and `make greedy` checks that.
"""

# Reading
PLAIN_MESSAGE = 0.5  # The rest of a move's cost is its update, and its share of the table's opening and end.
OTHER_FRAME = 2.0
FRAME_BYTE = 1 / 128  # Nested lists are slow to decode.
HTTP_READ = 0.5
HTTP_BYTE_READ = 1 / 2048
HTTP_ITEM_READ = 1 / 100  # Each line, and each item of a header's list, is parsed, however short.
HTTP_CHUNK_READ = 1 / 32

# Sending
RECEIVER = 0.05
BYTE_ENCODED = 1 / 2048
BYTE_SENT = 1 / 32_768
HTTP_BYTE_SENT = 1 / 8192

# Connecting
SOCKET = 2.0
DROPPED_SOCKET = 0.2
HTTP_ANSWER = 3.8
HANDSHAKE = 12.0

# Requests, beyond their reading and sending
HELLO = 12.0
TABLE_CHANGE = 6.0
EXPLANATION = 2.0
TABLE_LIST = 1.0  # And as much again for each second that it is followed.
HISTORY = 25.0
STORE_READ = 15.0
DOWNLOAD_PIECE = 7.0

# At a table
HEAD_WRITE = 4.0
HEAD_BYTE = 1 / 4096
BOT_MOVE = 4.0
BOT_SECOND = 5.0  # The most for a second of bots' moves, as a short --bot-delay is not the player's doing.
