#!/usr/bin/env bash
# Install the other learners, their metrics and a planner in an environment of their own (2 GB or
# more; Fast Downward is GPL-3). It needs Python 3.11.
#
#   benchmarks/action_models/setup.sh FOLDER
set -euo pipefail

[[ $# -eq 1 && $1 != -* ]] || { echo "usage: setup.sh FOLDER" >&2; exit 2; }
"${PYTHON:-python3.11}" -m venv "$1"
"$1/bin/python" -m pip install \
    amlgym==1.0.13 offlam==1.0.1 nolam==1.0.0 n-sam==1.3.1 \
    unified-planning==1.3.0 up-fast-downward==0.5.2 \
    numpy==2.4.6 pandas==3.1.2 scikit-learn==1.9.1
