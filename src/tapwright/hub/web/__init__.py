"""The hub's HTTP edge, which is all of it that is asynchronous."""
