# This folder also builds on its own, anywhere, against an installed Ocellus.
cmake_minimum_required(VERSION 3.18)
project(ocellus_examples C)
if(NOT TARGET ocellus::ocellus)
  find_package(ocellus REQUIRED)
endif()

foreach(name layer_norm own_queue train)
  add_executable(${name}_example ${name}.c)
  target_link_libraries(${name}_example PRIVATE ocellus::ocellus m)
endforeach()

add_executable(application application/main.c application/layer.c)
target_link_libraries(application PRIVATE ocellus::tune ocellus::ocellus)

find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_executable(gpt2 common/checkpoint.c gpt2/main.c gpt2/model.c gpt2/sequence.c)
target_link_libraries(gpt2 PRIVATE ocellus::ocellus PkgConfig::JANSSON)
add_executable(resnet common/checkpoint.c resnet/main.c resnet/network.c resnet/weights.c)
target_link_libraries(resnet PRIVATE ocellus::ocellus PkgConfig::JANSSON m)
