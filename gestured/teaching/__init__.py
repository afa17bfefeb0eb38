"""Teaching a gesture: prompts, takes on disk, and training. The page and the terminal share all of it."""
