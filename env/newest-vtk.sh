# Sourced by test.sh: the VTK classes against the newest VTK, where anything deprecated is an error.
#
# The lock has vtk-base, and of its dependencies only what CMake and the linker ask for with the classes' modules. It
# has vtk-io-ffmpeg because VTK's CMake files check for that library. The compiler is the toolchain's.

newest_lock=$root/env/conda-vtk-linux-64.lock
newest_vtk=$cache/vtk-$(hash_of "$newest_lock")
newest_build=$build/$(basename "$newest_vtk")

install_newest_vtk() { install_lock "$newest_lock" "$newest_vtk" "the newest VTK" "0.6 GB"; }

test_newest-vtk() {
  say "testing the classes with the newest VTK"
  prefix=$newest_vtk once installed install_newest_vtk
  build_tool
  # The toolchain's flags would lead to its own VTK's dependencies. Optimising would only make the build slower.
  [ -e "$newest_build/build.ninja" ] ||
    quietly env -u CFLAGS -u CXXFLAGS -u LDFLAGS CMAKE_PREFIX_PATH="$newest_vtk" \
      cmake -S "$root" -B "$newest_build" -G Ninja -DCMAKE_BUILD_TYPE=None -DTHALWEG_PARAVIEW=OFF -DTHALWEG_WERROR=ON \
      -DVTK_DIR="$(echo "$newest_vtk"/lib/cmake/vtk-*)" -DTHALWEG_CARGO_DIR="$CARGO_TARGET_DIR" -DTHALWEG_RUN_CARGO=OFF
  quietly cmake --build "$newest_build" --target pipeline_test
  "$newest_build/bin/pipeline_test" cpu
}
