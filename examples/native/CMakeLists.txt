# A project of its own, which uses an installed Thalweg: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(ThalwegExamples LANGUAGES C CXX)

find_package(Thalweg REQUIRED)

add_executable(three_jobs three_jobs.c)
target_link_libraries(three_jobs PRIVATE Thalweg::C m)

add_executable(three_jobs_static three_jobs.c)
target_link_libraries(three_jobs_static PRIVATE Thalweg::CStatic)

if(TARGET Thalweg::Filters)
  find_package(VTK REQUIRED COMPONENTS ImagingCore)
  add_executable(pipeline pipeline.cxx)
  target_link_libraries(pipeline PRIVATE Thalweg::Filters VTK::ImagingCore)
endif()
