"""What the container runs, as root: `python -m grader.container COURSE [OPTIONS]`."""

import signal
import subprocess
import sys
from pathlib import Path

if __name__ == "__main__":
    course, *options = sys.argv[1:]
    for shared in filter(Path.exists, [Path("/dev/shm"), Path("/dev/mqueue")]):
        shared.chmod(0o755)  # these are made afresh at each start, open to all
    grading = subprocess.Popen([sys.executable, "-Im", "grader", "grade", *options, "--", course])
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: grading.send_signal(signal.SIGINT))
    code = grading.wait()
    # Docker on Linux leaves root's files as root's. Elsewhere, root here is the instructor there.
    if Path(course).stat().st_uid:
        subprocess.run(["chown", "-hR", "--from=0", f"--reference={course}", "--", course])
    sys.exit(code)
