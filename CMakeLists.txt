cmake_minimum_required(VERSION 3.20)
project(Thalweg VERSION 0.1.0 LANGUAGES C CXX)

option(THALWEG_WERROR "Treat compiler warnings as errors" OFF)
option(THALWEG_TESTS "Build the C++ pipeline test and benchmark" ON)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(BUILD_SHARED_LIBS ON)

include(GNUInstallDirs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

find_package(ParaView REQUIRED)
include(cmake/Core.cmake)

paraview_plugin_scan(
  PLUGIN_FILES "${PROJECT_SOURCE_DIR}/plugin/paraview.plugin"
  PROVIDES_PLUGINS plugins
  ENABLE_BY_DEFAULT ON)
paraview_plugin_build(
  LIBRARY_DESTINATION lib
  PLUGINS ${plugins})

if(THALWEG_TESTS)
  add_subdirectory(tests/cpp)
  add_subdirectory(benches/speed)
endif()
