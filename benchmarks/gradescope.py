"""Time Gradescope's autograder in the tests' mock of its image. This needs root.

python -m benchmarks.gradescope CIFAR_FOLDER
"""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from grader.course.create import create
from grader.handout import files
from grader.handout.files import Edition
from tests.gradescope.image import Image, shared_python

from .measure import run, show


def main(root: Path, data: Path) -> None:
    image = Image(root)
    # A simulated course is built with no download, on a stand-in that is then replaced.
    with tempfile.TemporaryDirectory() as folder:
        built = image.build(create(Path(folder), simulated=True).root, shared_python())
    assert not built.returncode, built.stdout + built.stderr
    shutil.rmtree(images := image.home / "source/course/datasets")
    shutil.copytree(data, images)
    files.write(image.home / "submission", Edition.from_masters().solution())
    (image.home / "results").mkdir(exist_ok=True)
    os.environ["AUTOGRADER_PREFIX"] = str(root)
    measured = run(image.home / "run_autograder", cwd=image.home)
    results = (image.home / "results/results.json").read_text()
    assert "stand-in" not in results and not measured.out, measured.out
    show(f"The solution, scored {json.loads(results)['score']:g}", str(measured), "600 s, 768 MB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]).resolve())
