include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/KernelGate")
# Libraries outside the system's folders, such as a conda prefix's, are still found once it is installed.
set_target_properties(kernelgate PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS kernelgate EXPORT KernelGateTargets RUNTIME_DEPENDENCY_SET libraries)
install(TARGETS kernelgate_trace kernelgate_race kernelgate_clock DESTINATION lib/kernelgate) # where the program looks for them
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/kernelgate/race" DESTINATION lib/kernelgate)
install(FILES trace/sitecustomize.py DESTINATION lib/kernelgate/python)
install(FILES ${python_package} DESTINATION lib/kernelgate/packages/kernelgate)
if(SKBUILD)
  # A wheel brings the libraries that a machine without a compiler lacks.
  set_target_properties(kernelgate PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF INSTALL_RPATH "$ORIGIN/../lib/kernelgate")
  install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/kernelgate PRE_INCLUDE_REGEXES "^lib(fmt|elf)[.]" PRE_EXCLUDE_REGEXES ".")
endif()
if(KERNELGATE_HAS_CUDA)
  install(TARGETS kernelgate_statistics kernelgate_machine kernelgate_cuda kernelgate_check kernelgate_test
                  kernelgate_bench kernelgate_bench_main EXPORT KernelGateTargets)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()
install(EXPORT KernelGateTargets NAMESPACE KernelGate:: DESTINATION "${package_dir}")

configure_package_config_file(cmake/KernelGateConfig.cmake.in KernelGateConfig.cmake INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(KernelGateConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/KernelGateConfig.cmake" "${CMAKE_CURRENT_BINARY_DIR}/KernelGateConfigVersion.cmake"
              cmake/KernelGateFunctions.cmake cmake/KernelGateSuite.cmake cmake/KernelGateDiscover.cmake
              cmake/KernelGateLibelf.cmake cmake/WriteBuildContext.cmake cmake/keep_ptxas_log.sh
              cmake/KernelGateResources.cmake
        DESTINATION "${package_dir}")

# The libraries link with one major version of CUDA, so a package's name says which.
set(variant "")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "cmake (>= 3.25), git")
if(KERNELGATE_HAS_CUDA)
  set(variant "-cuda${CUDAToolkit_VERSION_MAJOR}")
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libbenchmark-dev, libelf-dev, libfmt-dev, libgmock-dev, libgtest-dev")
endif()
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "KernelGate-${PROJECT_VERSION}${variant}-Linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The KernelGate project")
set(CPACK_PACKAGE_DESCRIPTION "Checks CUDA kernels against CPU references, and fails a change that slows them.")
set(CPACK_DEBIAN_PACKAGE_NAME kernelgate)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS ninja-build)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gh, curl")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_SOURCE_IGNORE_FILES "/build/" "/\\\\.git/")
include(CPack)
