# This folder also builds on its own, anywhere, against an installed Ocellus.
cmake_minimum_required(VERSION 3.18)
project(ocellus_examples C)
if(NOT TARGET ocellus::ocellus)
  find_package(ocellus REQUIRED)
endif()

add_executable(layer_norm_example layer_norm.c)
target_link_libraries(layer_norm_example PRIVATE ocellus::ocellus m)

find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_executable(gpt2 gpt2/checkpoint.c gpt2/main.c gpt2/model.c gpt2/sequence.c)
target_link_libraries(gpt2 PRIVATE ocellus::ocellus PkgConfig::JANSSON)
