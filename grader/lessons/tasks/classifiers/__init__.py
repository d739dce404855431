"""The code that you write. Each TODO belongs to a task in one of the notebooks."""
