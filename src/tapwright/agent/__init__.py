"""Goals in plain language: a model decides, code checks, and the run becomes a recipe that can be healed."""
