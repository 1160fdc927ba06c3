# What cmake --install adds to the filters: the C library, the tool, and the files for find_package(Thalweg).

include(CMakePackageConfigHelpers)

install(FILES include/thalweg.h DESTINATION include)
install(FILES "${core_library}" DESTINATION lib)
install(PROGRAMS "${THALWEG_CARGO_DIR}/release/libthalweg.so" DESTINATION lib)
install(PROGRAMS "${THALWEG_CARGO_DIR}/release/thalweg" DESTINATION bin)

configure_package_config_file(cmake/ThalwegConfig.cmake.in "${PROJECT_BINARY_DIR}/package/ThalwegConfig.cmake"
  INSTALL_DESTINATION lib/cmake/Thalweg)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/ThalwegConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)
install(DIRECTORY "${PROJECT_BINARY_DIR}/package/" DESTINATION lib/cmake/Thalweg)
