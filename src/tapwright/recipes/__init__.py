"""The recipe language: reading it, checking it and running it."""
