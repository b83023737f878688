"""Exploring an app unattended: a map of its screens, what is wrong with it, and recipes that get there."""
