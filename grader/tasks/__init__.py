"""Write a task in one file: its solution, cases, driver and mistakes. See docs/tasks.md."""

from .authoring import Edit, Rng, Task, exercise, task, tuned

__all__ = ["Edit", "Rng", "Task", "exercise", "task", "tuned"]
