cmake_minimum_required(VERSION 3.18)

file(STRINGS include/ocellus/base.h version REGEX "^#define OCELLUS_VERSION_")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(ocellus VERSION ${version} LANGUAGES C
  DESCRIPTION "Neural-network operators for any OpenCL device")

string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" is_top_level)
option(OCELLUS_BUILD_TESTS "Build the tests, which need Check, CLBlast, GSL and Random123" OFF)
set(OCELLUS_GGML_SOURCE "" CACHE PATH "A llama.cpp or ggml source tree to build a back end for")
if(is_top_level AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
find_package(OpenCL 1.2 REQUIRED)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson>=2.12)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
# For strdup and the like. Only src/platform and the tests see the rest of the C library.
add_compile_definitions(_XOPEN_SOURCE=700)
# The headers in cl/ include OpenCL's without any of ours.
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wvla
  -Wno-missing-field-initializers)

add_subdirectory(src)
add_subdirectory(autotune)
if(OCELLUS_GGML_SOURCE)
  add_subdirectory(src/bindings/ggml)
endif()
if(is_top_level)
  add_subdirectory(docs/examples)
  include(src/package/debian.cmake)
endif()
if(OCELLUS_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
