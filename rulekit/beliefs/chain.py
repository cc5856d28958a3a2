"""The hash chain: a record's hash covers the record and, through the hash before it, the past."""

from hashlib import sha256

START = bytes(32)
"""What stands before the first record."""


def link(previous: bytes, kind: bytes, body: bytes) -> bytes:
    """A record's hash. This is part of the file's format."""
    return sha256(b"%b%b\n%b" % (previous, kind, body)).digest()
