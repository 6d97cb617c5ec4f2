cmake_minimum_required(VERSION 3.25)
project(KernelGate VERSION 2.0.0 LANGUAGES CXX DESCRIPTION "A regression and performance gate for CUDA kernels")

option(KERNELGATE_BUILD_SUITE "Build KernelGate's own kernels and their tests" ${PROJECT_IS_TOP_LEVEL})
option(KERNELGATE_HOST_TESTS "Build the tests of the gate itself that need no GPU" OFF)
option(KERNELGATE_GPU_PROGRAMS "Build the suite's tests and benchmarks, which only a GPU can run" ON)
option(KERNELGATE_USE_CUDA "Build the parts that need the CUDA Toolkit, if there is one" ON)
option(KERNELGATE_WARNINGS_AS_ERRORS "Make compiler warnings errors" OFF)
option(KERNELGATE_UNITY_BUILD "Compile the larger parts each as one file, which is faster on few cores" OFF)
option(KERNELGATE_INSTALL "Add install and CPack rules" ${PROJECT_IS_TOP_LEVEL})
set(KERNELGATE_REPOSITORY "" CACHE STRING "OWNER/NAME on GitHub, which the workflows of kernelgate init call")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

include(gate/cmake/FindToolkit.cmake)
include(gate/cmake/Warnings.cmake)
include(gate/cmake/KernelGateFunctions.cmake)

# With a toolkit both .cu and .cpp files include the public headers, so those stay at C++17.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# With no GPU nothing is timed, and light optimisation compiles in half the time.
if(KERNELGATE_HOST_TESTS AND KERNELGATE_GPU STREQUAL "none")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Og>)
endif()

add_subdirectory(gate)

if(KERNELGATE_BUILD_SUITE)
  enable_testing()
  if(KERNELGATE_HAS_CUDA)
    add_subdirectory(kernels)
  endif()
  add_subdirectory(tests)
endif()
