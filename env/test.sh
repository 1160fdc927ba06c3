# Sourced by ./run: the linters, and every kind of test.

pip_quietly() { quietly "$1" -m pip install --disable-pip-version-check "${@:2}"; }

lint() {
  say "linting"
  cargo fmt --check
  # The Rust is the same without nvcc, which would only make this slower.
  THALWEG_CUDA_ARCHS=none cargo clippy --locked --all-targets --target-dir "$build/clippy" --quiet -- -D warnings
  THALWEG_CUDA_ARCHS=none RUSTDOCFLAGS="-D warnings" cargo doc --locked --lib --no-deps --target-dir "$build/clippy" --quiet
  find benches examples kernels plugin src tests -name '*.h' -o -name '*.c' -o -name '*.cu' -o -name '*.cxx' |
    xargs clang-format --dry-run --Werror
  ruff check --quiet
  ruff format --check --quiet
  mypy
}

cargo_test() { (cd "$root" && THALWEG_CUDA_ARCHS=none cargo test --locked "$@"); }

test_core() {
  local devices=cpu device archs=()
  [[ $("$THALWEG_TOOL" devices --json) != *'"device":"gpu"'* ]] || devices="cpu gpu"
  # The release build has compiled the CUDA code. Without a GPU, a second one would only take time.
  [ "$devices" != cpu ] || archs=(THALWEG_CUDA_ARCHS=none)
  for device in $devices; do
    say "testing on the $device"
    env "${archs[@]}" THALWEG_TEST_DEVICE="$device" cargo test --locked
    "$build/plugin/bin/pipeline_test" "$device"
  done
  [ "$devices" != cpu ] || say "skipped: the tests on a GPU, because there is none"
}

vtk_environment=$prefix/vtk-wheel

install_vtk_environment() {
  python -m venv --clear "$vtk_environment"
  pip_quietly "$vtk_environment/bin/python" --requirement "$root/env/requirements-vtk.txt"
}

need_vtk_environment() { once "vtk-$(hash_of env/requirements-vtk.txt)" install_vtk_environment; }

install_system_tools() {
  local interpreter
  interpreter=$(exec_on_system pvpython -c 'import sys; print(sys.base_prefix + "/bin/python%d.%d" % sys.version_info[:2])')
  rm -rf "$prefix/system-tools"
  quietly python -m pip --python "$interpreter" install --target "$prefix/system-tools" \
    --requirement "$root/env/requirements-system.txt"
}

# As a user would install it, for tests/python/ and the Python plugin.
unpack_wheel() {
  rm -rf "$build/wheel"
  build_wheel "$build/wheel"
  pip_quietly python --no-deps --target "$build/wheel/site" "$build"/wheel/*.whl
}

install_plugin() {
  PYTHONPATH=$build/wheel/site quietly python -m thalweg install-plugin "$1" --into "$build/wheel/plugin"
}

test_compiled() {
  say "testing the compiled plugin"
  pvpython --force-offscreen-rendering tests/paraview/main.py "$@"
}

test_python() {
  say "testing the wheel, beside VTK's own"
  need_vtk_environment
  PYTHONPATH=$build/wheel/site "$vtk_environment/bin/python" -m pytest -q tests/python "$@"
}

test_plugin() {
  say "testing the Python plugin"
  install_plugin "$prefix"
  PV_PLUGIN_PATH=$build/wheel/plugin pvpython --force-offscreen-rendering tests/paraview/main.py -m "not once" "$@"
}

# test_on_system PLUGIN_FOLDER [ARGS]
test_on_system() (
  has_system_paraview || { say "skipped: the tests in the system's ParaView, because there is none" && exit; }
  say "testing $1 in the system's ParaView"
  once "system-$(hash_of env/requirements-system.txt)" install_system_tools
  # Installing the Python plugin may mend that ParaView, in the user's own packages.
  export PYTHONUSERBASE=$build/wheel/user
  unset PYTHONNOUSERSITE
  install_plugin "$(PATH=$system_path type -P pvpython)"
  PYTHONPATH=$prefix/system-tools system_plugins=$1 exec_on_system pvpython tests/paraview/main.py -m "not once" "${@:2}"
)

test_install() {
  say "testing what is installed, and the manual"
  need_vtk_environment
  python -m pytest -q tests/install "$@"
}

# test_all [PART [PYTEST OPTIONS]]
test_all() {
  local all=(lint core compiled python plugin system-compiled system-plugin install) part
  [[ $# -eq 0 || " ${all[*]} " == *" $1 "* ]] || die "the parts of the tests are: ${all[*]}"
  [ -z "${THALWEG_DATA:-}" ] || THALWEG_DATA=$(readlink -m "$THALWEG_DATA")
  export THALWEG_TOOL=$CARGO_TARGET_DIR/release/thalweg
  cd "$root"
  need_python_tools
  [ "${1:-}" != lint ] || { lint && return; }
  [ $# -gt 0 ] || lint
  build_plugin
  ! has_system_paraview || build_system_plugin
  unpack_wheel
  for part in ${1:-${all[@]:1}}; do
    case $part in
      system-compiled) test_on_system "$system_build/lib/Thalweg" "${@:2}" ;;
      system-plugin) test_on_system "$build/wheel/plugin" "${@:2}" ;;
      *) "test_$part" "${@:2}" ;;
    esac
  done
}
