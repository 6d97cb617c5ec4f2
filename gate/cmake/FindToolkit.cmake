# Enables CUDA if there is a toolkit, and sets KERNELGATE_HAS_CUDA.

set(KERNELGATE_HAS_CUDA OFF)
if(KERNELGATE_USE_CUDA)
  if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
    # The toolkit's packages do not put nvcc on PATH.
    find_program(CMAKE_CUDA_COMPILER nvcc HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES bin)
  endif()
  if(CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
    set(KERNELGATE_HAS_CUDA ON)
  endif()
endif()

if(NOT KERNELGATE_HAS_CUDA)
  if(KERNELGATE_BUILD_SUITE AND KERNELGATE_GPU AND NOT KERNELGATE_GPU STREQUAL "none")
    message(FATAL_ERROR "The ${KERNELGATE_GPU} gate needs the CUDA Toolkit, 12.6 or later, and nvcc was not found. "
                        "Put it on PATH or set CUDACXX. The host preset builds without it.")
  endif()
  message(STATUS "No CUDA Toolkit: building kernelgate and its tests only. Left out: the kernels, their tests and "
                 "benchmarks, the resource gate, and the checking and timing libraries.")
  return()
endif()

if(CMAKE_CUDA_ARCHITECTURES STREQUAL "native" AND NOT CMAKE_CUDA_COMPILER_LOADED)
  # Without a GPU, CMake's own message for this names neither the preset nor the cause.
  execute_process(COMMAND nvidia-smi -L RESULT_VARIABLE no_gpu OUTPUT_QUIET ERROR_QUIET TIMEOUT 30)
  if(no_gpu)
    message(FATAL_ERROR "Expected a GPU to build for (architecture 'native'), found none: nvidia-smi lists no card. "
                        "Name the card with a preset such as t4, or use the host preset.")
  endif()
endif()

enable_language(CUDA)
include("${CMAKE_CURRENT_LIST_DIR}/NativeArchitectures.cmake")
find_package(CUDAToolkit 12.6 REQUIRED GLOBAL)
