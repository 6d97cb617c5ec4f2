add_library(planted_kernels STATIC cheating.cu index_faults.cu order_faults.cu sweep_faults.cu type_faults.cu value_faults.cu)
target_link_libraries(planted_kernels PUBLIC kernels_common)

add_executable(planted_subjects subjects_test.cpp)
target_link_libraries(planted_subjects PRIVATE planted_kernels KernelGate::test GTest::gtest_main)

add_executable(planted_wrong_perf wrong_perf.cpp)
target_link_libraries(planted_wrong_perf PRIVATE planted_kernels KernelGate::bench_main)

add_executable(planted_slowed_perf slowed_perf.cpp)
target_link_libraries(planted_slowed_perf PRIVATE kernels_scale kernels_fusion kernels_jacobi KernelGate::bench_main)

kernelgate_add_test(planted SOURCES planted_test.cpp benchmarks_test.cpp tools_test.cpp values_test.cpp workloads_test.cpp
                    LIBRARIES planted_kernels kernelgate_plan KernelGate::bench LABELS planted)
add_dependencies(planted_test planted_subjects planted_wrong_perf kernelgate)
compile_as_one_if_asked(planted_test)

# For ci/figures.sh traced and launches.
add_library(planted_library SHARED traced/library.cu)
target_link_libraries(planted_library PRIVATE KernelGate::cuda)
add_executable(planted_traced traced/program.cpp)
target_link_libraries(planted_traced PRIVATE planted_library)
