# Embeds in a target each NAME.cl and NAME/NAME.cl of a folder, as NAME_source.
function(ocellus_embed_kernels target folder)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*.cl)
  file(GLOB_RECURSE included CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/cl/*.cl ${PROJECT_SOURCE_DIR}/cl/*.h ${PROJECT_SOURCE_DIR}/include/*.h
    ${folder}/*.h)
  set(script ${PROJECT_SOURCE_DIR}/cl/embed.cmake)
  foreach(kernel IN LISTS kernels)
    get_filename_component(name ${kernel} NAME_WE)
    if(NOT kernel MATCHES "^(${name}/)?${name}.cl$")
      continue()
    endif()
    set(kernel ${folder}/${kernel})
    set(output ${CMAKE_CURRENT_BINARY_DIR}/kernels/${name}.c)
    add_custom_command(OUTPUT ${output}
      COMMAND ${CMAKE_COMMAND} -DNAME=${name} -DINPUT=${kernel} -DOUTPUT=${output} -P ${script}
      DEPENDS ${kernel} ${included} ${script}
      COMMENT "Embedding ${name}.cl"
      VERBATIM)
    target_sources(${target} PRIVATE ${output})
  endforeach()
endfunction()

file(GLOB platform CONFIGURE_DEPENDS platform/*.c ${system_folder}/*.c)
file(GLOB utility_platform CONFIGURE_DEPENDS ${system_folder}/utility/*.c)
set_source_files_properties(${platform} ${utility_platform} PROPERTIES COMPILE_DEFINITIONS _GNU_SOURCE)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS base/*.c runtime/*.c ops/*.c)
# libocellus-tune must find this in libocellus, and not in its own copy of the rest.
set(companion ${CMAKE_CURRENT_SOURCE_DIR}/runtime/companion/companion.c)
list(REMOVE_ITEM sources ${companion})
add_library(ocellus_objects OBJECT ${sources} ${platform})
ocellus_embed_kernels(ocellus_objects ${PROJECT_SOURCE_DIR}/cl/ops)
target_include_directories(ocellus_objects PUBLIC . ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ocellus_objects PUBLIC OpenCL::OpenCL PkgConfig::JANSSON ${system_libraries})

# The utility and the tests link this, so that the shared library need export only the public API.
add_library(ocellus_internal STATIC)
target_link_libraries(ocellus_internal PUBLIC ocellus_objects)

add_library(ocellus SHARED $<TARGET_OBJECTS:ocellus_objects> ${companion})
add_library(ocellus::ocellus ALIAS ocellus)
target_include_directories(ocellus PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE . ${PROJECT_SOURCE_DIR})
target_link_libraries(ocellus PUBLIC OpenCL::OpenCL PRIVATE PkgConfig::JANSSON ${system_libraries})
set(tune_header ${PROJECT_SOURCE_DIR}/include/ocellus/tune.h)
file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/ocellus/*.h)
list(REMOVE_ITEM headers ${tune_header})
ocellus_export(ocellus ${headers} runtime/companion/companion.h)
# The ABI only ever grows, so the soname never changes.
set_target_properties(ocellus PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

file(GLOB sources CONFIGURE_DEPENDS reference/*.c)
add_library(ocellus_reference STATIC ${sources})
target_include_directories(ocellus_reference PUBLIC . ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(ocellus_reference PUBLIC OpenCL::OpenCL ${system_libraries})

# Checking, timing and searching. The list of operators is apart, so that a test can give others.
file(GLOB sources CONFIGURE_DEPENDS tune/*.c tune/worker/*.c)
file(GLOB catalog CONFIGURE_DEPENDS tune/catalog.c tune/cases/*.c)
list(REMOVE_ITEM sources ${catalog})
add_library(ocellus_tune STATIC ${sources})
target_link_libraries(ocellus_tune PUBLIC ocellus_internal ocellus_reference)
add_library(ocellus_catalog OBJECT ${catalog})
target_link_libraries(ocellus_catalog PUBLIC ocellus_tune)

file(GLOB sources CONFIGURE_DEPENDS tune/library/*.c)
add_library(ocellus_tune_api OBJECT ${sources})
target_link_libraries(ocellus_tune_api PUBLIC ocellus_tune)

# For a program that holds its own copy of the library, and tunes from inside.
add_library(ocellus_inner_tuner INTERFACE)
target_sources(ocellus_inner_tuner INTERFACE $<TARGET_OBJECTS:ocellus_tune_api> ${companion})
target_link_libraries(ocellus_inner_tuner INTERFACE ocellus_tune)

add_library(ocellus-tune SHARED)
add_library(ocellus::tune ALIAS ocellus-tune)
# The hidden copy comes before libocellus, which has functions of the same names.
target_link_libraries(ocellus-tune PRIVATE ocellus_tune_api ocellus_catalog ocellus_tune
  ocellus_reference ocellus_internal PUBLIC ocellus)
ocellus_export(ocellus-tune ${tune_header})
set_target_properties(ocellus-tune PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME tune
  INSTALL_RPATH ${own_folder})

add_library(ocellus_utility_platform STATIC ${utility_platform})
target_link_libraries(ocellus_utility_platform PUBLIC ocellus_internal)

include(package/install.cmake)
