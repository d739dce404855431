"""One module for each subcommand of `grader`.

NAME.py is a subcommand if its docstring begins "`grader NAME`: what it does". It defines `command`,
a click command that returns the exit code. That function's docstring, if any, is added to its help.
"""
