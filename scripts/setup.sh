# Sourced by the other scripts. `prepare [EXTRA]` makes .venv in the checkout and installs irongall
# into it, unless that is already done. It speaks on stderr, so stdout is the command's own.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=$root/.venv

say() { printf '%s\n' "$*" >&2; }
fail() { say "Error: $*"; exit 1; }
has() { command -v "$1" >/dev/null 2>&1; }

find_python() {
  local candidate
  for candidate in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      python=$candidate
      return
    fi
  done
  fail "irongall needs Python 3.11 or newer. Install it, or set PYTHON to it."
}

python_has() { "$python" -c "import os, sys, sysconfig; $1" 2>/dev/null; }

# pycairo has no wheels for Linux or macOS, so pip must be able to compile it.
install_system_needs() {
  local version apt=() dnf=() brew=()
  version=$("$python" -c 'import sys; print(*sys.version_info[:2], sep=".")')
  has cc || has gcc || { apt+=(gcc libc6-dev); dnf+=(gcc); }
  has pkg-config || { apt+=(pkg-config); dnf+=(pkgconf-pkg-config); brew+=(pkg-config); }
  pkg-config --exists cairo 2>/dev/null || { apt+=(libcairo2-dev); dnf+=(cairo-devel); brew+=(cairo); }
  python_has 'sys.exit(not os.path.exists(sysconfig.get_path("include") + "/Python.h"))' ||
    { apt+=("python$version-dev"); dnf+=("python$version-devel"); }
  python_has 'import ensurepip' || apt+=("python$version-venv")
  ((${#apt[@]})) || return 0
  install_packages "to build pycairo"
}

# The tests drive a real browser, read PDFs with poppler and qpdf, and separate them with
# Ghostscript, whose package has a real press profile. PoCL runs the OpenCL kernel on the CPU.
install_test_needs() {
  local apt=() dnf=() brew=()
  has "${CHROMIUM:-chromium}" || has chromium-browser || has google-chrome ||
    { apt+=(chromium); dnf+=(chromium); brew+=(chromium); }
  has pdftoppm || { apt+=(poppler-utils); dnf+=(poppler-utils); brew+=(poppler); }
  has gs || { apt+=(ghostscript); dnf+=(ghostscript); brew+=(ghostscript); }
  compgen -G "/etc/OpenCL/vendors/pocl*" >/dev/null || [ "$(uname)" = Darwin ] ||
    { apt+=(pocl-opencl-icd); dnf+=(pocl); }
  has qpdf || { apt+=(qpdf); dnf+=(qpdf); brew+=(qpdf); }
  ((${#apt[@]})) || return 0
  install_packages "to run its tests"
}

# Installs the caller's apt, dnf or brew list.
install_packages() {
  local purpose=$1 sudo=
  [ "$(id -u)" = 0 ] || sudo="sudo "
  if has apt-get; then
    ask_then_run "${sudo}apt-get update -qq; ${sudo}env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ${apt[*]}"
  elif has dnf && ((${#dnf[@]})); then
    ask_then_run "${sudo}dnf install -y -q ${dnf[*]}"
  elif has brew && ((${#brew[@]})); then
    ask_then_run "brew install ${brew[*]}"
  else
    fail "irongall needs system packages $purpose. Install what Debian calls ${apt[*]}, then run this again."
  fi
}

ask_then_run() {
  say "irongall needs system packages $purpose. They will be installed with:"
  say "  $1"
  if [ "$(id -u)" != 0 ] && [ -z "${CI:-}" ]; then
    local answer=
    printf 'Go ahead? [y/N] ' >&2
    read -r answer || true
    [[ $answer == [yY]* ]] || fail "nothing was installed. Run that command, then this one again."
  fi
  bash -c "$1" >&2 || fail "that did not work. Install those packages, then run this again."
}

prepare() {
  local extra=${1:-} wanted stamp
  stamp=$venv/ready${extra:+-$extra}
  # The path counts too, since a virtual environment does not survive being moved.
  wanted=$({ printf '%s' "$root"; cat "$root/pyproject.toml" "$root/constraints.txt"; } | cksum)
  if [ -x "$venv/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
    return
  fi

  find_python
  install_system_needs
  say "Installing irongall${extra:+ and its $extra tools} into $venv. This happens once."
  "$venv/bin/python" -m pip --version >/dev/null 2>&1 || "$python" -m venv --clear "$venv" >&2
  (cd "$root" && "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --prefer-binary \
    --constraint constraints.txt --editable ".${extra:+[$extra]}") >&2 ||
    fail "pip could not install irongall; its reasons are above."
  "$venv/bin/python" -m compileall -q "$root/render" >&2  # As pip would for a wheel.
  printf '%s' "$wanted" | tee "$stamp" >"$venv/ready"
}
