# This folder also builds on its own, anywhere, against an installed Ocellus.
cmake_minimum_required(VERSION 3.18)
project(ocellus_examples C)
if(NOT TARGET ocellus::ocellus)
  find_package(ocellus REQUIRED)
endif()

set(manifest "")
set(maths m)
if(WIN32)
  # With this manifest, a program's arguments and the paths that fopen takes are UTF-8.
  set(manifest common/windows/utf8.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
  set(maths "")
endif()

foreach(name layer_norm own_queue train)
  add_executable(${name}_example ${name}.c)
  target_link_libraries(${name}_example PRIVATE ocellus::ocellus ${maths})
endforeach()

add_executable(application application/main.c application/layer.c ${manifest})
target_link_libraries(application PRIVATE ocellus::tune ocellus::ocellus)

find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
add_executable(gpt2 gpt2/main.c gpt2/model.c gpt2/sequence.c)
add_executable(resnet resnet/main.c resnet/network.c resnet/weights.c)
foreach(model gpt2 resnet)
  target_sources(${model} PRIVATE common/checkpoint.c ${manifest})
  target_link_libraries(${model} PRIVATE ocellus::ocellus PkgConfig::JANSSON ${maths})
endforeach()
