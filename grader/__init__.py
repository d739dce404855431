"""The instructor's package. Students never receive it: it holds the solutions."""

import os

ASSIGNMENT = "assignment1"
IN_CONTAINER = "GRADER_IN_CONTAINER" in os.environ  # see container/Containerfile
