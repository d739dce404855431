"""From a learning management system's download to the files that it takes back."""

from grader.lms.collecting import Collected, collect
from grader.lms.export import Filled, fill
from grader.lms.feedback import pack_feedback
from grader.lms.folders import undo
from grader.lms.own_csv import plain_csv

__all__ = ["Collected", "Filled", "collect", "fill", "pack_feedback", "plain_csv", "undo"]
