"""Judge a module's source as grading does."""

from grader.judging.runner import PRELOAD
from grader.judging.verdicts import judge_all
from grader.sandbox import Limits, Sandbox
from grader.tasks.catalogue import Catalogue

CATALOGUE = Catalogue.of()


def sandbox():
    return Sandbox(Limits(), False, preload=PRELOAD)


def results(sandbox, module, source, seed="a secret", lines=False, beside=()):
    files = CATALOGUE.stubs | {CATALOGUE.task_modules[module]: source.encode()} | dict(beside)
    exercises = [each for each in CATALOGUE.exercises.values() if each.module == module]
    return list(judge_all(sandbox, files, CATALOGUE, exercises, seed, lines).values())
