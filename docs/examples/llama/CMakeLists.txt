# Builds the llama.cpp at LLAMA_SOURCE, unchanged, in half the usual time: only the code that runs
# for every token is optimised. With OPTIMIZE off none is, which is enough to test a back end.
cmake_minimum_required(VERSION 3.18)
project(pinned_llama LANGUAGES C CXX)

option(OPTIMIZE "Optimise ggml for this processor" ON)
set(CMAKE_BUILD_TYPE None)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
add_compile_definitions(NDEBUG)

set(BUILD_SHARED_LIBS ON)
set(GGML_NATIVE ${OPTIMIZE})
set(GGML_CPU_REPACK ${OPTIMIZE})
set(GGML_LLAMAFILE ${OPTIMIZE})
set(LLAMA_BUILD_COMMON ON)
set(LLAMA_BUILD_TOOLS ON)
set(LLAMA_OPENSSL OFF)
add_subdirectory(${LLAMA_SOURCE} llama EXCLUDE_FROM_ALL)

add_executable(test-backend-ops ${LLAMA_SOURCE}/tests/test-backend-ops.cpp)
target_link_libraries(test-backend-ops ggml)

if(OPTIMIZE)
  foreach(target ggml ggml-base ggml-cpu)
    target_compile_options(${target} PRIVATE -O3)
  endforeach()
  target_compile_options(test-backend-ops PRIVATE -O1) # It fills inputs of a gigabyte.
  file(GLOB core ${LLAMA_SOURCE}/src/*.cpp)
  set_source_files_properties(${core} TARGET_DIRECTORY llama PROPERTIES COMPILE_OPTIONS -O1)
endif()
