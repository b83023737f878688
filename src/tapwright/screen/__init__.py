"""The screen model: reading dumps, matching text, and choosing where to tap. Pure: nothing here talks to a phone."""
