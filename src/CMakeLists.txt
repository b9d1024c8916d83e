# Embeds each .cl file of a folder in a target, as NAME_source.
function(ocellus_embed_kernels target folder)
  file(GLOB kernels CONFIGURE_DEPENDS ${folder}/*.cl)
  file(GLOB shared CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cl/lib/*.cl)
  set(script ${PROJECT_SOURCE_DIR}/cl/embed.cmake)
  foreach(kernel IN LISTS kernels)
    get_filename_component(name ${kernel} NAME_WE)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/kernels/${name}.c)
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${kernel} -DOUTPUT=${output} -P ${script}
      DEPENDS ${kernel} ${shared} ${script}
      COMMENT "Embedding ${name}.cl"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS runtime/*.c ops/*.c)
add_library(ocellus_objects OBJECT ${sources})
ocellus_embed_kernels(ocellus_objects ${PROJECT_SOURCE_DIR}/cl)
target_include_directories(ocellus_objects PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ocellus_objects PUBLIC OpenCL::OpenCL PkgConfig::JANSSON PkgConfig::CLBLAST
  Threads::Threads m)

# The utility and the tests link this, so that the shared library need export only the public API.
add_library(ocellus_internal STATIC)
target_link_libraries(ocellus_internal PUBLIC ocellus_objects)

add_library(ocellus SHARED $<TARGET_OBJECTS:ocellus_objects>)
add_library(ocellus::ocellus ALIAS ocellus)
target_include_directories(ocellus PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ocellus PUBLIC OpenCL::OpenCL PRIVATE PkgConfig::JANSSON PkgConfig::CLBLAST
  Threads::Threads m)
# The ABI only ever grows, so the soname never changes.
set_target_properties(ocellus PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

file(GLOB sources CONFIGURE_DEPENDS reference/*.c)
add_library(ocellus_reference STATIC ${sources})
target_include_directories(ocellus_reference PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ocellus_reference PUBLIC OpenCL::OpenCL m)

include(package/install.cmake)
