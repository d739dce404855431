"""The two servers that people use, each on a free loopback port, with its own Jupyter home."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil

OFFLINE_LAB = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@contextmanager
def _serving(arguments, home, cwd=None, **environ):
    for kind in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"):
        environ[kind] = str(home / kind)
    home.mkdir(parents=True, exist_ok=True)
    with (home / "log").open("w") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
            env=os.environ | environ,
            cwd=cwd or home,
        )
    try:
        yield process
    finally:
        process.send_signal(signal.SIGTERM)
        try:
            process.said = process.communicate(timeout=60)[0]
        finally:
            process.kill()


@contextmanager
def marking(course, home, *options, port=0, module="grader"):
    """Run `grader mark`. The process has each marker's link in `links`, and later `said`."""
    arguments = [module, "mark", course, "--port", port, "--no-browser", *options]
    with _serving(arguments, home) as process:
        process.links = {}
        while found := re.fullmatch(r"(.+): (http\S+)\n", process.stdout.readline()):
            process.links[found[1]] = found[2]
        assert process.links, (home / "log").read_text()
        yield process


@contextmanager
def jupyterlab(handout, data, home):
    """Run JupyterLab in a handout, and return a function that gives a page's address."""
    arguments = ["jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    arguments += [f"--ServerApp.root_dir={handout}", *OFFLINE_LAB]
    settings = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text(
        '{"fetchNews": "false", "checkForUpdates": false}'
    )
    with _serving(arguments, home, handout, CS231N_DATA=str(data)) as process:
        address = r"(http://127.0.0.1:[1-9]\d*)/lab(\?token=\w+)\n"
        # Jupyter logs its address before it listens there.
        while not (found := re.search(address, (home / "log").read_text())) or not _listens(
            process
        ):
            assert process.poll() is None, (home / "log").read_text()
            time.sleep(0.1)
        yield lambda path: f"{found[1]}/{path}{found[2]}"


def _listens(process):
    sockets = psutil.Process(process.pid).net_connections()
    return any(socket.status == psutil.CONN_LISTEN for socket in sockets)
