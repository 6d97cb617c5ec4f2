include_directories("${CMAKE_CURRENT_SOURCE_DIR}")

# The tests compile faster still without any optimisation.
if(KERNELGATE_HOST_TESTS AND KERNELGATE_GPU STREQUAL "none")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

if(KERNELGATE_GPU_PROGRAMS)
  get_property(families GLOBAL PROPERTY KERNEL_FAMILIES)
endif()
foreach(family IN LISTS families)
  kernelgate_add_test(${family} SANITIZE SOURCES correctness/${family}_test.cpp LIBRARIES kernels_${family})
  # <family>_peers.cpp or .cu holds the library calls that a family is measured against.
  file(GLOB perf_sources CONFIGURE_DEPENDS perf/${family}_perf.cpp perf/${family}_peers.cpp perf/${family}_peers.cu)
  kernelgate_add_benchmark(${family} SOURCES ${perf_sources} LIBRARIES kernels_${family})
endforeach()

# A minimal toolkit has no cuBLAS. Its benchmarks are then declared skips.
if(TARGET gemm_perf AND TARGET CUDA::cublas)
  target_link_libraries(gemm_perf PRIVATE CUDA::cublas CUDA::cublasLt)
  target_compile_definitions(gemm_perf PRIVATE KERNELS_HAVE_CUBLAS)
endif()

add_subdirectory(gate)
