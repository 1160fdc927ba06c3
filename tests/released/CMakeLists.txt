cmake_minimum_required(VERSION 3.20)
project(Released LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Thalweg REQUIRED COMPONENTS C Filters)
add_executable(in_c program.c)
target_link_libraries(in_c PRIVATE Thalweg::C m)
add_executable(in_cpp program.cxx)
target_link_libraries(in_cpp PRIVATE Thalweg::Filters)
