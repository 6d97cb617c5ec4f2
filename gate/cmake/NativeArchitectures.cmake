# On Hopper "native" means plain sm_90, which has no wgmma. This asks for sm_90a there.

list(FIND CMAKE_CUDA_ARCHITECTURES_NATIVE 90-real hopper)
if(CMAKE_CUDA_ARCHITECTURES STREQUAL "native" AND hopper GREATER -1)
  set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_ARCHITECTURES_NATIVE})
  list(TRANSFORM CMAKE_CUDA_ARCHITECTURES REPLACE "^90-" "90a-")
endif()
