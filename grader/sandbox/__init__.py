"""Run students' code in a confined process, and get plain data back. See docs/confinement.md.

grader (parent.py, worker.py) -> warm process (forkserver.py) -> fork per worker (child.py)
"""

from grader.sandbox.limits import Limits, SandboxError, Stopped, Unconfinable
from grader.sandbox.parent import Sandbox
from grader.sandbox.worker import Worker

__all__ = ["Limits", "Sandbox", "SandboxError", "Stopped", "Unconfinable", "Worker"]
