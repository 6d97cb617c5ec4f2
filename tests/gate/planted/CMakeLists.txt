add_library(planted_kernels STATIC cheating.cu index_faults.cu layout_faults.cu order_faults.cu sweep_faults.cu
                                   type_faults.cu value_faults.cu)
target_link_libraries(planted_kernels PUBLIC kernels_common)

add_executable(planted_subjects subjects_test.cpp)
target_link_libraries(planted_subjects PRIVATE planted_kernels KernelGate::test GTest::gtest_main)

add_executable(planted_races races.cu races_callee.cu)
set_target_properties(planted_races PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_link_libraries(planted_races PRIVATE KernelGate::cuda)

add_executable(planted_wrong_perf wrong_perf.cpp)
target_link_libraries(planted_wrong_perf PRIVATE planted_kernels KernelGate::bench_main)

add_executable(planted_slowed_perf slowed_perf.cpp)
target_link_libraries(planted_slowed_perf PRIVATE kernels_scale kernels_fusion kernels_jacobi KernelGate::bench_main)

# Adds to planted_slow_perf a copy of one of the suite's files, with one edit.
function(plant file old new)
  set(source "${PROJECT_SOURCE_DIR}/kernels/${file}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  file(READ "${source}" text)
  string(REPLACE "${old}" "${new}" edited "${text}")
  if(edited STREQUAL text)
    message(WARNING "kernels/${file} no longer holds \"${old}\", so its planted slowdown is gone.")
  endif()
  file(CONFIGURE OUTPUT "slow/${file}" CONTENT "@edited@" @ONLY)
  target_sources(planted_slow_perf PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/slow/${file}")
endfunction()

add_library(planted_benchmarks OBJECT slowdowns_perf.cpp)
target_link_libraries(planted_benchmarks PUBLIC kernels_access kernels_graphs kernels_reduction KernelGate::bench_main)
foreach(speed fast slow)
  add_executable(planted_${speed}_perf slowdowns.cu)
  target_link_libraries(planted_${speed}_perf PRIVATE planted_benchmarks)
endforeach()
target_compile_definitions(planted_slow_perf PRIVATE PLANTED_SLOWDOWNS)
plant(access/transpose.cu "kTile + Padding" "kTile + 8 * Padding")
plant(reduction/vectors.cu "rows_are_aligned(in)" "false")
plant(graphs/filter_steps.cu "if (i < step.n) step.out[i] = 0.5F" "__nanosleep(2000);\n  if (i < step.n) step.out[i] = 0.5F")
add_executable(planted_slowdowns slowdowns_test.cpp)
target_link_libraries(planted_slowdowns PRIVATE kernelgate_store GTest::gtest_main)
target_compile_definitions(planted_slowdowns PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(planted_slowdowns planted_fast_perf planted_slow_perf kernelgate)
if(NOT KERNELGATE_GPU STREQUAL "none")
  add_test(NAME planted.slowdowns COMMAND planted_slowdowns)
  set_tests_properties(planted.slowdowns PROPERTIES LABELS planted RUN_SERIAL ON FIXTURES_REQUIRED kernelgate_gpu)
endif()

kernelgate_add_test(planted SOURCES planted_test.cpp benchmarks_test.cpp layouts_test.cpp races_test.cpp tools_test.cpp
                                    values_test.cpp workloads_test.cpp
                    LIBRARIES planted_kernels kernelgate_plan KernelGate::bench LABELS planted)
add_dependencies(planted_test planted_races planted_subjects planted_wrong_perf kernelgate)
compile_as_one_if_asked(planted_test)

# For ci/figures.sh traced and launches.
add_library(planted_library SHARED traced/library.cu)
target_link_libraries(planted_library PRIVATE KernelGate::cuda)
add_executable(planted_traced traced/program.cpp)
target_link_libraries(planted_traced PRIVATE planted_library)
