include(CMakeFindDependencyMacro)
find_dependency(OpenCL 1.2)
include("${CMAKE_CURRENT_LIST_DIR}/ocellus-targets.cmake")
