"""What is kept of a run: its entry in the run log, its trace, and reports made from them."""
