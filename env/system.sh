# Sourced by ./run, after activate.sh: the plugin for the system's own ParaView, which has MPI, and running that.

system_build=$build/system-plugin
system_plugins=$system_build/lib/Thalweg

# A list of folders without those under the second argument.
without() { tr : '\n' <<<"$1" | { grep -vF "$2" || true; } | paste -sd:; }

system_path=$(without "$PATH" "$prefix")

has_system_paraview() { PATH=$system_path type -P paraview-config >/dev/null; }

# The core is the toolchain's, and the C++ round it is built by the system's compiler.
build_system_plugin() {
  has_system_paraview ||
    die "this needs a ParaView with MPI and headers; on Debian 12: apt-get install \$(grep -v '#' $root/env/debian-packages.txt)"
  build_tool
  local plainly=(env --ignore-environment PATH="$system_path" CMAKE_PREFIX_PATH="$(without "${CMAKE_PREFIX_PATH:-}" "$prefix")")
  [ -e "$system_build/build.ninja" ] ||
    quietly "${plainly[@]}" cmake -S "$root" -B "$system_build" -G Ninja -DCMAKE_BUILD_TYPE=Release \
      -DTHALWEG_CARGO_DIR="$CARGO_TARGET_DIR" -DTHALWEG_RUN_CARGO=OFF -DTHALWEG_TESTS=OFF
  quietly "${plainly[@]}" cmake --build "$system_build"
}

# Replaces this shell. A plugin that was built for another ParaView would crash this one.
exec_on_system() {
  local others
  others=$(without "${PV_PLUGIN_PATH:-}" "$build")
  export PATH=$system_path PV_PLUGIN_PATH=$system_plugins${others:+:$others}
  unset THALWEG_ACTIVE CONDA_PREFIX PYTHONHOME
  # It draws only through an X server, and aborts if that resets.
  if [ -z "${DISPLAY:-}" ] && type -P xvfb-run >/dev/null; then
    exec xvfb-run --auto-servernum --server-args "-screen 0 1600x1200x24 -noreset" "$@"
  fi
  exec "$@"
}

# exec_on_ranks PROGRAM -n RANKS [ARGS]
exec_on_ranks() {
  [[ ${2:-} == -n && ${3:-} =~ ^[1-9][0-9]*$ ]] || die "$1 takes -n and a number of ranks first"
  build_system_plugin
  # These are Open MPI's. Each rank has threads, so none is bound to one core.
  export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  exec_on_system mpiexec -n "$3" "$1" "${@:4}"
}
