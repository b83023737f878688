"""Assembles the layers into connect, run and the other whole jobs."""
