"""Grade in a Linux container, for a machine that cannot confine students' code itself."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cs231n.batch_files import STAND_IN_MARKER, find_batches
from grader.course.folder import CONTAINER_DATA, Course
from grader.course.rubric import Rubric
from grader.errors import GraderError
from grader.gradescope.bundle import installation
from grader.handout import files

HERE = Path(__file__).parent
ENGINE_FAILED = 125  # what docker and podman exit with when the fault is their own


def grade(course: Course, options: list[str]) -> int:
    """Run `grader grade` with these options in the container, and return its exit code."""
    engine, name = _engine(), course.root.name
    # Only root can enter /private, whatever permissions a laptop gives the mounted files.
    mounts = [f"{course.root}:/private/{name}"]
    if "--all-cells" in options or course.policy.all_cells or Rubric.of(course).retrains:
        images = find_batches(course.data()[0])
        images += images[0].parent.glob(STAND_IN_MARKER)
        mounts += [f"{file}:{CONTAINER_DATA}/{file.name}:ro" for file in images]
    command = [engine, "run", "--rm", "--pull=never", "--network=none"]
    command += ["--security-opt=no-new-privileges", "--security-opt=label=disable"]
    command += [*(f"--volume={mount}" for mount in mounts), _image(engine), name, *options]
    # A lock does not reach into a laptop's virtual machine, so it is held out here.
    with course.locked():
        process = subprocess.Popen(command)
        try:
            process.wait()
        except KeyboardInterrupt:  # the container has heard it too, and will tidy up
            process.wait()
    if process.returncode == ENGINE_FAILED:
        raise GraderError(f"{engine} could not start the container. Its reason is above.")
    return process.returncode


def _engine() -> str:
    installed = [engine for engine in ("docker", "podman") if shutil.which(engine)]
    for engine in installed:
        if subprocess.run([engine, "info"], capture_output=True).returncode == 0:
            return engine
    if installed:
        raise GraderError(f"`{installed[0]} info` fails. Start {installed[0]}, and try again.")
    raise GraderError("--container needs Docker Desktop or Podman. Install one, and try again.")


def _image(engine: str) -> str:
    """Return the name of an image that holds this very grader, built if there is none yet."""
    context = installation() | {"Containerfile": (HERE / "Containerfile").read_bytes()}
    digest = hashlib.sha256(repr(sorted(context.items())).encode()).hexdigest()
    image = f"localhost/cs231n-grader:{digest[:12]}"
    if subprocess.run([engine, "image", "inspect", image], capture_output=True).returncode:
        print("Building the container's image. Only this step uses the network.", file=sys.stderr)
        with tempfile.TemporaryDirectory() as folder:
            files.write(Path(folder), context)
            build = [engine, "build", "--tag", image, "--file", "Containerfile", os.curdir]
            if subprocess.run(build, cwd=folder).returncode:
                raise GraderError("The image could not be built. Check the network, and try again.")
    return image
