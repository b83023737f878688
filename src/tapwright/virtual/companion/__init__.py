"""A stand-in for the companion app, which speaks docs/companion-protocol.md."""
