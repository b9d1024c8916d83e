# The comparison with other libraries loads this into Python. It has what the package lacks.
set(examples ${PROJECT_SOURCE_DIR}/docs/examples)
add_library(peers_bridge MODULE trial.c language_model.c image_model.c
  ${examples}/common/checkpoint.c ${examples}/gpt2/model.c ${examples}/gpt2/sequence.c
  ${examples}/resnet/network.c ${examples}/resnet/weights.c)
target_include_directories(peers_bridge PRIVATE ${examples})
target_link_libraries(peers_bridge PRIVATE ocellus_catalog)
