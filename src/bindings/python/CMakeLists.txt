# Makes the package in lib/python, which PYTHONPATH may name. pip also takes the part in wheel.cmake.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/python/ocellus)

# It reads the descriptors, which libocellus.so does not export, and so has its own copy of the
# library. That stays hidden, in case the process loads libocellus.so as well.
file(GLOB sources CONFIGURE_DEPENDS native/*.c)
add_library(ocellus_native MODULE ${sources})
target_link_libraries(ocellus_native PRIVATE ocellus_inner_tuner ocellus_catalog Python::Module)
target_link_options(ocellus_native PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(ocellus_native PRIVATE Py_LIMITED_API=0x030A0000)
set_target_properties(ocellus_native PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

file(GLOB modules CONFIGURE_DEPENDS ocellus/*.py ocellus/*.pyi ocellus/py.typed)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/ocellus/*.h)
set(generated ${package}/_operators.py ${package}/_operators.pyi)
add_custom_command(OUTPUT ${generated}
  COMMAND ${CMAKE_COMMAND} -E copy ${modules} ${package}
  COMMAND Python::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${package} ${headers}
  DEPENDS ocellus_native generate.py ${modules} ${headers}
  COMMENT "Writing the operators' Python functions"
  VERBATIM)
add_custom_target(ocellus_python ALL DEPENDS ${generated})

if(SKBUILD)
  include(wheel.cmake)
endif()
