"""One file for each module that students work in: its solution, then how it is judged."""
