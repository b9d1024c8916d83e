# This folder also builds on its own, anywhere, against an installed Ocellus.
cmake_minimum_required(VERSION 3.18)
project(ocellus_examples C)
if(NOT TARGET ocellus::ocellus)
  find_package(ocellus REQUIRED)
endif()

add_executable(layer_norm_example layer_norm.c)
target_link_libraries(layer_norm_example PRIVATE ocellus::ocellus m)
