"""The content: notebooks, tasks with their solutions, and the files around them in a handout."""
