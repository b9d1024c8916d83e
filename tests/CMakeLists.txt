pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check>=0.13)
pkg_check_modules(CLBLAST REQUIRED IMPORTED_TARGET clblast>=1.5.3)
pkg_check_modules(GSL REQUIRED IMPORTED_TARGET gsl)
find_path(RANDOM123_INCLUDE_DIR Random123/philox.h REQUIRED)

add_compile_definitions(_GNU_SOURCE)

file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${sources})
target_include_directories(test_support PUBLIC .)
target_include_directories(test_support SYSTEM PUBLIC ${RANDOM123_INCLUDE_DIR})
target_link_libraries(test_support PUBLIC ocellus_tune PkgConfig::CHECK PkgConfig::GSL)
target_compile_definitions(test_support PRIVATE PROGRAM_FOLDER="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

set(oclgrind_launcher oclgrind --data-races --check-api)

# Each file is a suite, and a program of its own. Its folder is its label.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
  operators/*.c random/*.c runtime/*.c tuner/*.c examples/*.c release/*.c
  sweeps/*.c faults/*.c large/*.c drivers/*.c)
foreach(suite IN LISTS suites)
  get_filename_component(name ${suite} NAME_WE)
  get_filename_component(folder ${suite} DIRECTORY)
  add_executable(test_${name} ${suite})
  target_link_libraries(test_${name} PRIVATE ocellus_catalog test_support)
  add_test(NAME ${folder}/${name} COMMAND ${${name}_launcher} $<TARGET_FILE:test_${name}>)
  set_tests_properties(${folder}/${name} PROPERTIES LABELS ${folder})
endforeach()
# These need no process for each test, and PoCL takes a second to start compiling in a new one.
list(FILTER suites INCLUDE REGEX "^(operators|random|sweeps)/")
list(REMOVE_ITEM suites random/sequences.c)
list(TRANSFORM suites REPLACE "\\.c$" "")
set_tests_properties(${suites} PROPERTIES ENVIRONMENT CK_FORK=no)
# The longest go first, so that no core ends up idle.
set_tests_properties(operators/variants drivers/oclgrind PROPERTIES COST 2)
set_tests_properties(examples/gpt2 operators/matmul faults/each_call tuner/isolation tuner/storage
  PROPERTIES COST 1)
set_tests_properties(large/huge_samples large/huge_tensors PROPERTIES RESOURCE_LOCK memory)

foreach(counted malloc calloc realloc strdup open mkostemp clCreateBuffer clCreateKernel)
  target_link_options(test_warm_calls PRIVATE LINKER:--wrap=${counted})
endforeach()
target_link_options(test_device_limits PRIVATE
  LINKER:--wrap=clGetKernelWorkGroupInfo,--wrap=clGetDeviceInfo)

target_link_libraries(test_threads PRIVATE ocellus_inner_tuner)
target_link_options(test_architectures PRIVATE LINKER:--wrap=clGetDeviceInfo)
target_link_libraries(test_clblast PRIVATE PkgConfig::CLBLAST)

target_sources(test_each_call PRIVATE faults/interposer/interposer.c)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS faults/interposer/interposer.c)
target_link_libraries(test_each_call PRIVATE PkgConfig::CLBLAST ocellus_inner_tuner)
file(STRINGS faults/interposer/interposer.c wrapped REGEX "^WRAP")
list(TRANSFORM wrapped REPLACE "^[A-Z_]+\\(([A-Za-z_]+),.*" "LINKER:--wrap=\\1")
target_link_options(test_each_call PRIVATE ${wrapped}
  LINKER:--wrap=free,--wrap=shared_library_load)
target_compile_definitions(test_each_call PRIVATE LIBRARY_OBJECTS="$<TARGET_FILE:ocellus_internal>")

# It is preloaded into programs with and without sanitizers, and so has none.
add_library(gpu_driver SHARED faults/interposer/gpu_driver.c)
target_include_directories(gpu_driver PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gpu_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
target_compile_options(gpu_driver PRIVATE -fno-sanitize=all)
target_link_options(gpu_driver PRIVATE -fno-sanitize=all)
set_target_properties(gpu_driver PROPERTIES C_VISIBILITY_PRESET default)
target_sources(test_gpu_library PRIVATE faults/interposer/gpu_driver.c)
target_compile_definitions(test_gpu_utility PRIVATE GPU_DRIVER="$<TARGET_FILE:gpu_driver>")
add_dependencies(test_gpu_utility gpu_driver)

target_compile_definitions(test_inside PRIVATE
  EXAMPLE_BUNDLE="${PROJECT_SOURCE_DIR}/docs/examples/application/bundle")
target_compile_definitions(test_stored_files PRIVATE RELEASES="${CMAKE_CURRENT_SOURCE_DIR}/release")

function(add_script folder name script)
  add_test(NAME ${folder}/${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/${script}.sh ${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(${folder}/${name} PROPERTIES LABELS ${folder})
endfunction()
foreach(name abi debian fetched headers moved portable)
  add_script(package ${name} ${name})
endforeach()
foreach(driver intel-opencl-rt pocl-6 pocl-7 small-pocl)
  add_script(drivers ${driver} conformance ${driver})
endforeach()
foreach(driver rusticl-bookworm rusticl-trixie)
  add_script(drivers ${driver} conformance ${driver} --every-variant)
  set_tests_properties(drivers/${driver} PROPERTIES COST 2)
endforeach()

add_subdirectory(flawed)
add_subdirectory(fuzz)
add_subdirectory(peers/bridge)

file(GLOB benchmarks CONFIGURE_DEPENDS benchmarks/*.c)
foreach(benchmark IN LISTS benchmarks)
  get_filename_component(name ${benchmark} NAME_WE)
  add_executable(${name} ${benchmark})
  target_link_libraries(${name} PRIVATE ocellus_catalog)
endforeach()
target_link_libraries(poor_start PRIVATE ocellus_autotune)
target_link_options(poor_start PRIVATE LINKER:--wrap=choice_suggest)
