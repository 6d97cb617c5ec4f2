include_directories("${CMAKE_CURRENT_SOURCE_DIR}")

get_property(families GLOBAL PROPERTY KERNEL_FAMILIES)
foreach(family IN LISTS families)
  kernelgate_add_test(${family} SANITIZE SOURCES correctness/${family}_test.cpp LIBRARIES kernels_${family})
  # <family>_peers.cu holds the library calls that a family is measured against.
  file(GLOB perf_sources CONFIGURE_DEPENDS perf/${family}_perf.cpp perf/${family}_peers.cu)
  kernelgate_add_benchmark(${family} SOURCES ${perf_sources} LIBRARIES kernels_${family})
endforeach()

add_subdirectory(gate)
