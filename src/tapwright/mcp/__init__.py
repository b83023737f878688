"""The entrance for outside agents: the Model Context Protocol."""
