"""Phones that dial in, as docs/dial-in-protocol.md has it."""
