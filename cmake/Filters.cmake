# The VTK module Thalweg::Filters and, with ParaView, the plugin round it. Both go into lib/Thalweg/.

set(THALWEG_VTK_MODULES CommonCore CommonDataModel CommonExecutionModel CommonMisc ParallelCore)

if(THALWEG_PARAVIEW)
  find_package(ParaView QUIET)
endif()
if(NOT ParaView_FOUND)
  message(STATUS "Thalweg: building the filters for VTK alone, without the ParaView plugin. ${ParaView_NOT_FOUND_MESSAGE}")
  find_package(VTK 9.2 REQUIRED COMPONENTS ${THALWEG_VTK_MODULES})
endif()

function(thalweg_build_filters)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/Thalweg")
  vtk_module_scan(
    MODULE_FILES "${PROJECT_SOURCE_DIR}/plugin/filters/vtk.module"
    REQUEST_MODULES Thalweg::Filters
    PROVIDES_MODULES modules
    HIDE_MODULES_FROM_CACHE ON)
  vtk_module_build(
    MODULES ${modules}
    INSTALL_EXPORT Thalweg
    TARGET_NAMESPACE Thalweg
    ENABLE_WRAPPING "${ParaView_FOUND}"
    LIBRARY_DESTINATION lib/Thalweg
    HEADERS_DESTINATION include/Thalweg
    HIERARCHY_DESTINATION lib/Thalweg/hierarchy
    CMAKE_DESTINATION lib/cmake/Thalweg)
endfunction()
thalweg_build_filters()

if(ParaView_FOUND)
  paraview_plugin_scan(
    PLUGIN_FILES "${PROJECT_SOURCE_DIR}/plugin/paraview.plugin"
    PROVIDES_PLUGINS plugins
    ENABLE_BY_DEFAULT ON)
  paraview_plugin_build(LIBRARY_DESTINATION lib INSTALL_HEADERS OFF PLUGINS ${plugins})
endif()
