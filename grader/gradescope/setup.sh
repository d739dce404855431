#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. AUTOGRADER_PREFIX moves it for a trial.
set -euo pipefail
umask 022
home="${AUTOGRADER_PREFIX:-}/autograder"
# Outside $home, because workers must read Python and may not enter there.
venv="${AUTOGRADER_PREFIX:-}/opt/grader"
chmod 700 "$home"

# This installs beside the system's python3, which Gradescope's own harness needs.
export DEBIAN_FRONTEND=noninteractive
apt-get update
command -v python3 || apt-get install -y --no-install-recommends python3
python=python3
# Ubuntu 22.04's python3 is 3.10, and its python3.11 is a release candidate.
if ! python3 -c 'import sys; sys.exit(sys.version_info < (3, 11, 0, "final"))'; then
    python=python3.13
    apt-get install -y --no-install-recommends software-properties-common gnupg
    add-apt-repository -y ppa:deadsnakes/ppa
fi
apt-get install -y --no-install-recommends "$python" "$python-venv" libseccomp2
"$python" -m venv "$venv"
"$venv/bin/python" -m pip install --no-cache-dir --requirement "$home/source/requirements.txt"

site=$("$venv/bin/python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -r "$home/source/packages/." "$site"
chmod -R a+rX "$site/cs231n"
chmod a+rx "$site"
chmod 700 "$site/grader"

"$venv/bin/python" -I -m grader.gradescope set-up "$home"
