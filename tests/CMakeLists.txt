include_directories("${CMAKE_CURRENT_SOURCE_DIR}")

# The tests compile faster still without any optimisation.
if(KERNELGATE_HOST_TESTS AND KERNELGATE_GPU STREQUAL "none")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)
endif()

# Half of a test file's compile time goes into the kit's header.
function(share_precompiled_header header first)
  target_precompile_headers(${first} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<kernelgate/${header}$<ANGLE-R>>")
  foreach(target IN LISTS ARGN)
    target_precompile_headers(${target} REUSE_FROM ${first})
  endforeach()
endfunction()

if(KERNELGATE_GPU_PROGRAMS)
  get_property(families GLOBAL PROPERTY KERNEL_FAMILIES)
endif()
foreach(family IN LISTS families)
  kernelgate_add_test(${family} SANITIZE SOURCES correctness/${family}_test.cpp LIBRARIES kernels_${family})
  # <family>_peers.cpp or .cu holds the library calls that a family is measured against.
  file(GLOB perf_sources CONFIGURE_DEPENDS perf/${family}_perf.cpp perf/${family}_peers.cpp perf/${family}_peers.cu)
  kernelgate_add_benchmark(${family} SOURCES ${perf_sources} LIBRARIES kernels_${family})
endforeach()
if(families AND KERNELGATE_UNITY_BUILD)
  list(TRANSFORM families APPEND _test OUTPUT_VARIABLE tests)
  list(TRANSFORM families APPEND _perf OUTPUT_VARIABLE benchmarks)
  share_precompiled_header(test.hpp ${tests})
  share_precompiled_header(benchmark.hpp ${benchmarks})
endif()

# A minimal toolkit has no cuBLAS. Its benchmarks are then declared skips.
if(TARGET gemm_perf AND TARGET CUDA::cublas)
  target_link_libraries(gemm_perf PRIVATE CUDA::cublas CUDA::cublasLt)
  target_compile_definitions(gemm_perf PRIVATE KERNELS_HAVE_CUBLAS)
endif()

add_subdirectory(gate)
