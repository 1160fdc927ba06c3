# The Rust static library as the target thalweg_core, and the warnings for this project's own C++.

option(THALWEG_RUN_CARGO "Build the Rust library, and not just take it from Cargo's target folder" ON)
set(THALWEG_CARGO_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Cargo's target folder")
set(core_library "${THALWEG_CARGO_DIR}/release/libthalweg.a")
set(THALWEG_SYSTEM_LIBRARIES dl pthread rt m)
set(bridge_headers "${THALWEG_CARGO_DIR}/cxxbridge")

file(MAKE_DIRECTORY "${bridge_headers}")
add_library(thalweg_core STATIC IMPORTED GLOBAL)

if(THALWEG_RUN_CARGO)
  find_program(CARGO cargo REQUIRED)
  # Cargo knows what is stale, so it runs on every build.
  add_custom_target(thalweg_cargo
    COMMAND "${CARGO}" build --release --locked --target-dir "${THALWEG_CARGO_DIR}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    BYPRODUCTS "${core_library}" "${bridge_headers}/thalweg/src/ffi/bridge.rs.h"
    USES_TERMINAL)
  add_dependencies(thalweg_core thalweg_cargo)
endif()

set_target_properties(thalweg_core PROPERTIES
  IMPORTED_LOCATION "${core_library}"
  INTERFACE_INCLUDE_DIRECTORIES "${bridge_headers};${PROJECT_SOURCE_DIR}/src;${PROJECT_SOURCE_DIR}/include"
  INTERFACE_LINK_LIBRARIES "${THALWEG_SYSTEM_LIBRARIES}"
  # Rust's and CUDA's symbols stay private. The library is never unloaded: VTK may free a lent array at any time.
  INTERFACE_LINK_OPTIONS "LINKER:--exclude-libs,ALL;LINKER:-z,nodelete;LINKER:--gc-sections")

set(THALWEG_WARNINGS -Wall -Wextra -Wshadow $<$<BOOL:${THALWEG_WERROR}>:-Werror>)
