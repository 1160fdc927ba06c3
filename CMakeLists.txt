cmake_minimum_required(VERSION 3.20)
file(STRINGS Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Thalweg VERSION ${version} LANGUAGES C CXX)

option(THALWEG_PARAVIEW "Build the ParaView plugin, if ParaView is found" ON)
option(THALWEG_VTK "Build the filters; without them there are just the C library and the tool" ON)
option(THALWEG_TESTS "Build the C++ pipeline test and benchmark" ON)
option(THALWEG_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(BUILD_SHARED_LIBS ON)
if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(GNUInstallDirs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
# The installed files find each other wherever they are moved, and VTK where it was.
set(CMAKE_INSTALL_RPATH "$ORIGIN")
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/Core.cmake)
if(THALWEG_VTK)
  include(cmake/Filters.cmake)
endif()
include(cmake/Package.cmake)

if(THALWEG_VTK AND THALWEG_TESTS)
  add_subdirectory(tests/cpp)
  add_subdirectory(benches/speed)
endif()
