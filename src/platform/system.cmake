# What the build must do for each compiler and system. It sets:
#
#   system_folder      the folder here that has the system's files
#   system_libraries   what those files and the C library's maths need
#   own_folder         how a shared library's search path names the folder that it lies in

if(MSVC)
  add_compile_options(/W3 /utf-8 /experimental:c11atomics)
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wvla
    -Wno-missing-field-initializers)
endif()
if(CMAKE_C_COMPILER_ID MATCHES Clang)
  # Recent versions warn where an enumerator meets a double, though C converts it exactly.
  add_compile_options(-Wno-enum-float-conversion)
endif()

if(WIN32)
  set(system_folder ${CMAKE_CURRENT_LIST_DIR}/windows)
  set(system_libraries advapi32 ntdll shell32)
  # For M_PI, and for fopen, strdup and the like without a warning.
  add_compile_definitions(_USE_MATH_DEFINES _CRT_SECURE_NO_WARNINGS _CRT_NONSTDC_NO_WARNINGS)
  include_directories(${system_folder}/include)
  # Programs get the 8 MiB of stack that they have elsewhere, and no DLL needs one of GCC's.
  if(MSVC)
    add_link_options(/STACK:8388608)
  else()
    add_link_options(LINKER:--stack,8388608 -static-libgcc)
    # MinGW's isnan and the like convert a double to a float, in a branch that is not taken.
    add_compile_options(-Wno-float-conversion)
    # GCC checks the formats of its built-in printf as those of Windows before C99.
    add_compile_options(-fno-builtin-printf -fno-builtin-fprintf -fno-builtin-snprintf)
  endif()
else()
  find_package(Threads REQUIRED)
  set(system_folder ${CMAKE_CURRENT_LIST_DIR}/posix)
  set(system_libraries ${CMAKE_DL_LIBS} Threads::Threads m)
  # For strdup and the like. Only src/platform and the tests see the rest of the C library.
  add_compile_definitions(_XOPEN_SOURCE=700)
endif()

set(own_folder $ORIGIN)
if(APPLE)
  set(own_folder @loader_path)
  # Its OpenCL headers need more than POSIX, and mark every function as deprecated.
  add_compile_definitions(_DARWIN_C_SOURCE CL_SILENCE_DEPRECATION)
  include_directories(${system_folder}/macos)
endif()

# Makes a shared library export the functions that the given headers mark with OCELLUS_API, and
# nothing else.
function(ocellus_export target)
  set(functions "")
  foreach(header IN LISTS ARGN)
    get_filename_component(header ${header} ABSOLUTE)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
    file(READ ${header} declarations)
    string(REGEX MATCHALL "\nOCELLUS_API[^(]+" marked "${declarations}")
    list(TRANSFORM marked REPLACE ".*[^a-z0-9_]" "")
    list(APPEND functions ${marked})
  endforeach()

  set(file ${CMAKE_CURRENT_BINARY_DIR}/${target}.exports)
  if(WIN32)
    set(file ${CMAKE_CURRENT_BINARY_DIR}/${target}.def)
    list(JOIN functions "\n" lines)
    file(CONFIGURE OUTPUT ${file} CONTENT "EXPORTS\n${lines}\n")
    target_sources(${target} PRIVATE ${file})
  elseif(APPLE)
    list(JOIN functions "\n_" lines)
    file(CONFIGURE OUTPUT ${file} CONTENT "_${lines}\n")
    target_link_options(${target} PRIVATE LINKER:-exported_symbols_list,${file})
  else()
    list(JOIN functions ";\n" lines)
    file(CONFIGURE OUTPUT ${file} CONTENT "{\nglobal:\n${lines};\nlocal: *;\n};\n")
    target_link_options(${target} PRIVATE LINKER:--version-script=${file})
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${file})
endfunction()
