if(KERNELGATE_HAS_CUDA AND KERNELGATE_GPU_PROGRAMS)
  add_subdirectory(examples)
  add_subdirectory(planted)
endif()
if(NOT KERNELGATE_HOST_TESTS)
  return()
endif()

find_package(nlohmann_json REQUIRED)

# Stand-ins for the driver's two libraries, and for a benchmark program.
add_library(fake_driver OBJECT fakes/driver.cpp)
set_target_properties(fake_driver PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(fake_driver PRIVATE nlohmann_json::nlohmann_json)
foreach(library cuda nvidia-ml)
  add_library(fake_${library} SHARED $<TARGET_OBJECTS:fake_driver>)
  set_target_properties(fake_${library} PROPERTIES OUTPUT_NAME ${library} SOVERSION 1
                                                   LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/fake_driver")
endforeach()
add_executable(fake_benchmark fakes/benchmark.cpp "${PROJECT_SOURCE_DIR}/gate/bench/turns.cpp"
                              "${PROJECT_SOURCE_DIR}/gate/bench/verified.cpp")
target_link_libraries(fake_benchmark PRIVATE kernelgate_model nlohmann_json::nlohmann_json)
add_executable(fake_gtest fakes/gtest.cpp)
target_link_libraries(fake_gtest PRIVATE GTest::gtest_main)

add_library(gate_test_support STATIC support.cpp simulation/simulator.cpp)
target_link_libraries(gate_test_support PUBLIC kernelgate_plan kernelgate_report GTest::gmock)
target_compile_definitions(gate_test_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}")

file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.cpp)
kernelgate_add_test(unit HOST SOURCES ${unit_tests} fuzz/readers.cpp LIBRARIES gate_test_support)
add_executable(simulate EXCLUDE_FROM_ALL simulation/simulate.cpp)
target_link_libraries(simulate PRIVATE gate_test_support)
file(GLOB command_tests CONFIGURE_DEPENDS commands/*_test.cpp)
kernelgate_add_test(commands HOST SOURCES ${command_tests} LIBRARIES gate_test_support)
add_dependencies(commands_test kernelgate fake_cuda fake_nvidia-ml fake_benchmark fake_gtest)
compile_as_one_if_asked(gate_test_support unit_test commands_test)

# ci/test.sh makes this environment.
add_test(NAME python COMMAND "${PROJECT_BINARY_DIR}/python/bin/python" -B -m pytest -q -p no:cacheprovider "${PROJECT_SOURCE_DIR}/tests/python")
set_tests_properties(python PROPERTIES LABELS host ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/python")

if(KERNELGATE_HAS_CUDA)
  file(GLOB kit_tests CONFIGURE_DEPENDS kit/*_test.cpp)
  kernelgate_add_test(kit HOST SOURCES ${kit_tests}
                      LIBRARIES KernelGate::test KernelGate::bench gate_test_support kernels_jacobi kernels_launch
                                "$<LINK_LIBRARY:WHOLE_ARCHIVE,kernels_scale>")
  # A user's fast-math must not blind the comparisons.
  set_source_files_properties(kit/fast_math_test.cpp PROPERTIES COMPILE_OPTIONS "-O3;-ffast-math" SKIP_UNITY_BUILD_INCLUSION ON)
  compile_as_one_if_asked(kit_test)
  add_subdirectory(cards)
  add_subdirectory(tracing)
endif()

if(KERNELGATE_HAS_CUDA)
  # ci/consumer.sh builds this project. The target only gives clang-tidy its files.
  add_library(tutorial OBJECT EXCLUDE_FROM_ALL
              "${PROJECT_SOURCE_DIR}/gate/starter/gpu_gate/saxpy_perf.cpp" "${PROJECT_SOURCE_DIR}/gate/starter/gpu_gate/saxpy_test.cpp")
  target_link_libraries(tutorial PRIVATE KernelGate::test KernelGate::bench)
endif()
