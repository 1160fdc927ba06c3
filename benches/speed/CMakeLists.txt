add_executable(time_filter time_filter.cxx)
target_link_libraries(time_filter PRIVATE Thalweg::Filters)
target_compile_options(time_filter PRIVATE ${THALWEG_WARNINGS})
