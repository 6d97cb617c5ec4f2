if(KERNELGATE_HAS_CUDA)
  add_subdirectory(planted)
endif()
