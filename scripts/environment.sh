# Sourced by the other scripts. `environment NAME PIP_ARGUMENTS...` makes .venv-NAME, once per pyproject.toml.
root=$(CDPATH= cd -- "$(dirname -- "$0")/.." && pwd)

environment() {
    venv="$root/.venv-$1"
    shift
    cmp -s "$root/pyproject.toml" "$venv/installed.toml" && return
    for python in python3 python3.14 python3.13 python3.12 python3.11 python ""; do
        [ -n "$python" ] || { echo "fastswarm needs Python 3.11 or newer" >&2; exit 1; }
        "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && break
    done
    echo "Installing into $venv" >&2
    "$python" -m venv --clear "$venv"
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check "$@"
    cp "$root/pyproject.toml" "$venv/installed.toml"
}
