include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/KernelGate")
install(TARGETS kernelgate EXPORT KernelGateTargets)
if(KERNELGATE_HAS_CUDA)
  install(TARGETS kernelgate_statistics kernelgate_machine kernelgate_cuda kernelgate_check kernelgate_test
                  kernelgate_bench kernelgate_bench_main EXPORT KernelGateTargets)
  install(DIRECTORY include/ TYPE INCLUDE)
endif()
install(EXPORT KernelGateTargets NAMESPACE KernelGate:: DESTINATION "${package_dir}")

configure_package_config_file(cmake/KernelGateConfig.cmake.in KernelGateConfig.cmake INSTALL_DESTINATION "${package_dir}")
write_basic_package_version_file(KernelGateConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/KernelGateConfig.cmake" "${CMAKE_CURRENT_BINARY_DIR}/KernelGateConfigVersion.cmake"
              cmake/KernelGateFunctions.cmake cmake/KernelGateSuite.cmake cmake/KernelGateDiscover.cmake
              cmake/KernelGateLibelf.cmake cmake/WriteBuildContext.cmake cmake/keep_ptxas_log.sh
        DESTINATION "${package_dir}")

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "/build/" "/\\\\.git/")
include(CPack)
