add_executable(pipeline_test pipeline_test.cxx)
target_link_libraries(pipeline_test PRIVATE Thalweg::Filters pthread)
target_compile_options(pipeline_test PRIVATE ${THALWEG_WARNINGS})
