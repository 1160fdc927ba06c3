# Sourced by ./run. Installs the toolchain if it is missing, and activates it. Needs $root, say and die.
#
# The environment lives in the user's cache folder under the hash of its lock file, so that clones share it.

hash_of() { sha256sum <"$1" | cut -c1-12; }

cache=${XDG_CACHE_HOME:-$HOME/.cache}/thalweg
prefix=$cache/env-$(hash_of "$root/env/conda-linux-64.lock")

# install_lock LOCK FOLDER WHAT SIZE
# A lock is installed as it stands, because a solver may not find its set of packages.
install_lock() {
  local installer base
  installer=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true
  [ -n "$installer" ] || die "install micromamba, mamba or conda first; the rest is then set up for you"
  [ "$(uname -sm)" = "Linux x86_64" ] || die "the toolchain is for Linux on x86-64; elsewhere, try cargo build"
  # The installer's own channel alias respects the user's mirror.
  base=$({ "$installer" config list --all || "$installer" config --show channel_alias; } 2>/dev/null |
    sed -n 's/^channel_alias: //p' | head -n 1) || true
  [ -n "$base" ] || die "$installer does not report its channel_alias"
  say "installing $3 into $2 ($4, once)"
  { echo @EXPLICIT && sed "s#^#${base%/}/conda-forge/#" "$1"; } >"$cache/explicit.txt"
  rm -rf "$2"
  "$installer" create --yes --quiet --prefix "$2" --file "$cache/explicit.txt" >"$cache/install.log" 2>&1 ||
    die "the installation failed; see $cache/install.log"
}

install_environment() { install_lock "$root/env/conda-linux-64.lock" "$prefix" "ParaView, Rust and CUDA" "4 GB"; }

install_python_tools() {
  say "installing the test tools"
  python -m ensurepip >/dev/null 2>&1
  python -m pip install --quiet --disable-pip-version-check --root-user-action ignore \
    --requirement "$root/env/requirements.txt" >&2
}

# Runs an installation unless its stamp is there. Another run that wants it meanwhile waits.
once() {
  [ -e "$prefix/.$1" ] && return
  mkdir -p "$cache"
  (
    flock 9
    [ -e "$prefix/.$1" ] || "$2"
    touch "$prefix/.$1"
  ) 9>"$cache/lock"
}

need_python_tools() { once "tools-$(hash_of "$root/env/requirements.txt")" install_python_tools; }

once installed install_environment

# Twice would double the compilers' flags, and so rebuild everything.
[ "${THALWEG_ACTIVE:-}" != "$prefix" ] || return 0
export THALWEG_ACTIVE=$prefix CONDA_PREFIX=$prefix PATH=$prefix/bin:$PATH PYTHONNOUSERSITE=1
# The packages' own scripts read unset variables and end on false conditions.
set +eu
for script in "$prefix"/etc/conda/activate.d/*.sh; do . "$script" >/dev/null; done
set -eu
