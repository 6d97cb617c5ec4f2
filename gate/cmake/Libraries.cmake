# Finds the libraries that bring no CMake package: KernelGate::libelf and KernelGate::mustache.

function(_kernelgate_require variable what debian_package)
  mark_as_advanced(${variable})
  if(NOT ${variable})
    message(FATAL_ERROR "KernelGate needs ${what}, which was not found. Install ${debian_package} (Debian and Ubuntu), "
                        "or add its prefix to CMAKE_PREFIX_PATH.")
  endif()
endfunction()

include("${CMAKE_CURRENT_LIST_DIR}/KernelGateLibelf.cmake")
find_path(KERNELGATE_LIBELF_INCLUDE_DIR gelf.h)
_kernelgate_require(KERNELGATE_LIBELF_LIBRARY libelf libelf-dev)
_kernelgate_require(KERNELGATE_LIBELF_INCLUDE_DIR gelf.h libelf-dev)
target_include_directories(KernelGate::libelf INTERFACE "${KERNELGATE_LIBELF_INCLUDE_DIR}")

find_path(KERNELGATE_MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp)
_kernelgate_require(KERNELGATE_MUSTACHE_INCLUDE_DIR kainjow/mustache.hpp libkainjow-mustache-dev)
add_library(KernelGate::mustache INTERFACE IMPORTED)
target_include_directories(KernelGate::mustache INTERFACE "${KERNELGATE_MUSTACHE_INCLUDE_DIR}")
