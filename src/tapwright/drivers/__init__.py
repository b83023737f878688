"""Drivers read from a phone and send to it. Matching, waiting and retrying live above them."""
