# A class whose name starts with vtk is public, and wrapped for Python.
file(GLOB sources RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" CONFIGURE_DEPENDS *.cxx)
list(TRANSFORM sources REPLACE "\\.cxx$" "" OUTPUT_VARIABLE public)
set(private ${public})
list(FILTER public INCLUDE REGEX "^vtk")
list(FILTER private EXCLUDE REGEX "^vtk")

vtk_module_add_module(Thalweg::Filters CLASSES ${public} PRIVATE_CLASSES ${private})
vtk_module_link(Thalweg::Filters PRIVATE $<BUILD_INTERFACE:thalweg_core>)
vtk_module_compile_options(Thalweg::Filters PRIVATE ${THALWEG_WARNINGS})
