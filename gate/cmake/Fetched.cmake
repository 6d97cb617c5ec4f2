# Makes a KernelGate that was fetched, or added as a subdirectory, behave like the installed package.
include(CMakePackageConfigHelpers)

# A later find_package(KernelGate) finds this one.
file(WRITE "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/kernelgate-config.cmake" "set(KernelGate_HAS_CUDA ${KERNELGATE_HAS_CUDA})\n")
write_basic_package_version_file("${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/kernelgate-config-version.cmake"
                                 COMPATIBILITY SameMajorVersion)

# CTest needs the program, even where the rest is added with EXCLUDE_FROM_ALL.
set_target_properties(kernelgate PROPERTIES EXCLUDE_FROM_ALL OFF)
