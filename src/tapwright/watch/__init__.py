"""Watches: an app's notifications, screen and API as live, typed state."""
