"""Many hosts, through Temporal: the hub's side, the worker's, and what passes between them."""
