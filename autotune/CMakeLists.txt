# All of the utility but its list of operators, so that a test can give it others.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
file(GLOB catalog CONFIGURE_DEPENDS catalog.c cases/*.c)
list(REMOVE_ITEM sources ${catalog} ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(ocellus_autotune STATIC ${sources})
target_include_directories(ocellus_autotune PUBLIC .)
target_link_libraries(ocellus_autotune PUBLIC ocellus_internal ocellus_reference)

add_library(ocellus_catalog OBJECT ${catalog})
target_link_libraries(ocellus_catalog PUBLIC ocellus_autotune)

add_executable(ocellus-autotune main.c)
target_link_libraries(ocellus-autotune PRIVATE ocellus_catalog)
install(TARGETS ocellus-autotune)
