"""Writing tasks, and loading them."""
