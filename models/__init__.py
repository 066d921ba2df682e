"""Text to scores and reasons. Nothing here knows of torch, HTTP or SQL."""
