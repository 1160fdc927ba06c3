# A server may have no Qt.
if(PARAVIEW_USE_QT)
  set(icons UI_RESOURCES Icons.qrc)
endif()

paraview_add_plugin(Thalweg
  VERSION "${PROJECT_VERSION}"
  MODULES Thalweg::Filters
  SERVER_MANAGER_XML Thalweg.xml
  ${icons}
  XML_DOCUMENTATION OFF)
