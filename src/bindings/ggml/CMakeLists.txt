# libggml-ocellus.so, for the llama.cpp or ggml at OCELLUS_GGML_SOURCE. It is not linked with ggml:
# the program that loads it supplies those functions.
set(ggml ${OCELLUS_GGML_SOURCE})
if(EXISTS ${ggml}/ggml/include/ggml.h)
  set(ggml ${ggml}/ggml)
endif()
if(NOT EXISTS ${ggml}/src/ggml-backend-impl.h)
  message(FATAL_ERROR "OCELLUS_GGML_SOURCE is ${OCELLUS_GGML_SOURCE}, which is not the source of "
    "llama.cpp or ggml: it has no ggml-backend-impl.h")
endif()

file(STRINGS ${ggml}/CMakeLists.txt ggml_version REGEX "^set\\(GGML_VERSION_(MAJOR|MINOR|PATCH) ")
string(REGEX MATCHALL "[0-9]+" ggml_version "${ggml_version}")
list(JOIN ggml_version . ggml_version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ggml}/CMakeLists.txt)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ggml-ocellus MODULE ${sources})
target_include_directories(ggml-ocellus SYSTEM PRIVATE ${ggml}/include ${ggml}/src)
target_compile_definitions(ggml-ocellus PRIVATE BUILT_FOR_GGML="${ggml_version}")
target_link_libraries(ggml-ocellus PRIVATE ocellus m)
set_target_properties(ggml-ocellus PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS ggml-ocellus DESTINATION ${CMAKE_INSTALL_LIBDIR})
