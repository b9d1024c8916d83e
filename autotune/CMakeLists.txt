# All of the utility but its list of operators, so that a test can give it others.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(ocellus_autotune STATIC ${sources})
ocellus_embed_kernels(ocellus_autotune ${CMAKE_CURRENT_SOURCE_DIR}/peaks)
target_include_directories(ocellus_autotune PUBLIC .)
target_link_libraries(ocellus_autotune PUBLIC ocellus_tune ocellus_utility_platform)

add_executable(ocellus-autotune)
target_link_libraries(ocellus-autotune PRIVATE ocellus_catalog ocellus_autotune)
install(TARGETS ocellus-autotune)
