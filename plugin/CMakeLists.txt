paraview_add_plugin(Thalweg
  VERSION "${PROJECT_VERSION}"
  MODULES Thalweg::Filters
  MODULE_FILES "${CMAKE_CURRENT_SOURCE_DIR}/filters/vtk.module"
  SERVER_MANAGER_XML Reader.xml Topology.xml Tracking.xml
  XML_DOCUMENTATION OFF)
