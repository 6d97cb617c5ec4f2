include(GNUInstallDirs)

find_package(Threads REQUIRED GLOBAL)
find_package(fmt REQUIRED GLOBAL)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Boost CONFIG REQUIRED)
include(cmake/Libraries.cmake)

# Makes kernelgate_<name>, known to other projects as KernelGate::<name>.
function(add_part name)
  add_library(kernelgate_${name} STATIC ${ARGN})
  add_library(KernelGate::${name} ALIAS kernelgate_${name})
  set_target_properties(kernelgate_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(kernelgate_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(kernelgate_${name} PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
                                                   $<BUILD_INTERFACE:Boost::headers>)
  # Comparisons must see NaN, whatever flags the rest of the build has.
  target_compile_options(kernelgate_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math>)
endfunction()

# The parts that decide. They need no CUDA Toolkit.
add_part(statistics judge/statistics.cpp)
add_part(machine machine/cubin.cpp machine/identity.cpp machine/nvml.cpp)
target_link_libraries(kernelgate_machine PRIVATE KernelGate::libelf ${CMAKE_DL_LIBS})

file(GLOB judge_sources CONFIGURE_DEPENDS judge/*.cpp model/*.cpp formats/*.cpp support/*.cpp)
list(FILTER judge_sources EXCLUDE REGEX "statistics.cpp$")
add_part(judge ${judge_sources})
target_link_libraries(kernelgate_judge PUBLIC kernelgate_statistics fmt::fmt nlohmann_json::nlohmann_json)
target_include_directories(kernelgate_judge INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html report/page.css report/page.js)
file(READ report/page.html page_template)
file(READ report/page.css page_style)
file(READ report/page.js page_script)
file(CONFIGURE OUTPUT generated/page_assets.hpp @ONLY CONTENT [[
#pragma once
inline constexpr const char* kPageTemplate = R"asset(@page_template@)asset";
inline constexpr const char* kPageStyle = R"asset(@page_style@)asset";
inline constexpr const char* kPageScript = R"asset(@page_script@)asset";
]])
file(GLOB report_sources CONFIGURE_DEPENDS report/*.cpp)
add_part(report ${report_sources})
target_link_libraries(kernelgate_report PUBLIC kernelgate_judge PRIVATE KernelGate::mustache)
target_include_directories(kernelgate_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

file(GLOB run_sources CONFIGURE_DEPENDS measure/*.cpp store/*.cpp commands/*.cpp)
add_part(run ${run_sources})
target_link_libraries(kernelgate_run PUBLIC kernelgate_judge kernelgate_machine)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(kernelgate ${cli_sources})
add_executable(KernelGate::kernelgate ALIAS kernelgate)
target_link_libraries(kernelgate PRIVATE kernelgate_run kernelgate_report CLI11::CLI11)
target_compile_definitions(kernelgate PRIVATE KERNELGATE_VERSION="${PROJECT_VERSION}")

if(KERNELGATE_HAS_CUDA OR KERNELGATE_HOST_TESTS)
  find_package(GTest CONFIG REQUIRED GLOBAL)
endif()

if(KERNELGATE_HAS_CUDA)
  find_package(benchmark REQUIRED GLOBAL)
  include(cmake/EveryCard.cmake)

  add_part(cuda cuda/device.cpp cuda/error.cpp cuda/handles.cpp cuda/hold.cu cuda/launches.cpp)
  target_link_libraries(kernelgate_cuda PUBLIC CUDA::cudart_static)
  target_include_directories(kernelgate_cuda PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(kernelgate_cuda INTERFACE cxx_std_17)

  file(GLOB check_sources CONFIGURE_DEPENDS check/*.cpp check/*.cu)
  list(FILTER check_sources EXCLUDE REGEX "gtest_support.cpp$")
  add_part(check ${check_sources})
  target_link_libraries(kernelgate_check PUBLIC kernelgate_cuda PRIVATE Threads::Threads)

  add_part(test check/gtest_support.cpp)
  target_link_libraries(kernelgate_test PUBLIC kernelgate_check GTest::gmock GTest::gtest)

  file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp bench/*.cu)
  list(FILTER bench_sources EXCLUDE REGEX "/main.cpp$")
  add_part(bench ${bench_sources})
  target_link_libraries(kernelgate_bench PUBLIC kernelgate_check benchmark::benchmark
                                         PRIVATE kernelgate_machine kernelgate_statistics)

  add_part(bench_main bench/main.cpp)
  target_link_libraries(kernelgate_bench_main PUBLIC kernelgate_bench)
endif()

if(KERNELGATE_INSTALL)
  include(cmake/Install.cmake)
endif()
