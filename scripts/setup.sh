# Sourced by the other scripts, with $extras set. Makes .venv, and makes sure of an OpenCL device that compiles.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
python=$root/.venv/bin/python

say() { echo "cvcl: $*" >&2; }
install() { "$python" -m pip install --quiet --disable-pip-version-check --editable "$root$1" >&2; }
# -P, because from the folder above a checkout called cvcl, Python would take that for the package.
has_device() { "$python" -P -c 'import cvcl; raise SystemExit(not cvcl.ocl.haveOpenCL())' 2>/dev/null; }

# pip comes last, so an attempt that failed midway is made again.
if [ ! -x "$python" ] || [ ! -e "$root/.venv/bin/pip" ]; then
  if ! "${PYTHON:-python3}" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
    say "${PYTHON:-python3} is not Python 3.11 or later; name one that is, as in: PYTHON=python3.12 $0"
    exit 1
  fi
  say "making .venv"
  "${PYTHON:-python3}" -m venv "$root/.venv" >&2
fi

# A copy of pyproject.toml records what was installed, so that a later run starts at once.
stamp=$root/.venv/installed$extras
if ! cmp -s "$root/pyproject.toml" "$stamp" && ! cmp -s "$root/pyproject.toml" "$root/.venv/installed[dev]"; then
  say "installing cvcl$extras and its dependencies into .venv"
  install "$extras"
  # Look at every device here: a wrong CVCL_DEVICE is no reason to install a runtime.
  if ! CVCL_DEVICE= has_device; then
    if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
      say "no OpenCL device works; installing PoCL (pocl-opencl-icd) with apt"
      apt-get update -qq >&2
      DEBIAN_FRONTEND=noninteractive apt-get install -y -qq pocl-opencl-icd >/dev/null
    elif [ "$(uname -sm)" = "Linux x86_64" ]; then
      say "no OpenCL device works; installing Intel's CPU runtime (1 GB, under Intel's licence) into .venv"
      install "[cpu]"
    fi
    # Without a device, this prints the command that installs one.
    CVCL_DEVICE= "$python" -P -c '
import cvcl
try:
    cvcl.ocl.getDevice()
except cvcl.error as failure:
    raise SystemExit(f"cvcl: {failure}")'
  fi
  cp "$root/pyproject.toml" "$stamp"
fi
