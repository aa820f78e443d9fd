"""The wire: messages, codecs, patches, and a client."""
