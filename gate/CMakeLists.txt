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
  set_target_properties(kernelgate_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON KERNELGATE_IS_THE_KIT ON)
  target_include_directories(kernelgate_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(kernelgate_${name} PRIVATE fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>
                                                   $<BUILD_INTERFACE:Boost::headers>)
  # Comparisons must see NaN, whatever flags the rest of the build has.
  target_compile_options(kernelgate_${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math>)
endfunction()

function(compile_as_one_if_asked)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD ${KERNELGATE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Makes a part of the sources in its folder and in any further FOLDERS. It uses the parts that follow its name.
function(add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" FOLDERS)
  set(patterns ${name} ${arg_FOLDERS})
  list(TRANSFORM patterns APPEND /*.cpp)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
  list(FILTER sources EXCLUDE REGEX "/statistics.cpp$")
  add_part(${name} ${sources})
  compile_as_one_if_asked(kernelgate_${name})
  list(TRANSFORM arg_UNPARSED_ARGUMENTS PREPEND kernelgate_)
  target_link_libraries(kernelgate_${name} PUBLIC ${arg_UNPARSED_ARGUMENTS} fmt::fmt)
  target_include_directories(kernelgate_${name} INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

# The command-line half. It needs no CUDA Toolkit. Benchmark programs link the first two as well.
add_part(statistics model/statistics.cpp)
add_part(machine machine/cubin.cpp machine/definitions.cpp machine/identity.cpp machine/line_table.cpp machine/nvml.cpp
                 machine/objects.cpp)
target_link_libraries(kernelgate_machine PRIVATE KernelGate::libelf ${CMAKE_DL_LIBS})

add_layer(model statistics)
add_layer(support model)
target_link_libraries(kernelgate_support PUBLIC Threads::Threads)
add_layer(formats model report)
target_link_libraries(kernelgate_formats PUBLIC nlohmann_json::nlohmann_json)
add_layer(judge model FOLDERS stats)
add_layer(store formats support)
add_layer(builds store judge machine)
add_layer(measure builds)
add_layer(plan measure FOLDERS baselines explain history race)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS report/page.html report/page.css report/page.js
             report/history.html report/history.js)
file(READ report/page.html page_template)
file(READ report/page.css page_style)
file(READ report/page.js page_script)
file(READ report/history.html history_template)
file(READ report/history.js history_script)
file(CONFIGURE OUTPUT generated/page_assets.hpp @ONLY CONTENT [[
#pragma once
inline constexpr const char* kPageTemplate = R"asset(@page_template@)asset";
inline constexpr const char* kPageStyle = R"asset(@page_style@)asset";
inline constexpr const char* kPageScript = R"asset(@page_script@)asset";
inline constexpr const char* kHistoryTemplate = R"asset(@history_template@)asset";
inline constexpr const char* kHistoryScript = R"asset(@history_script@)asset";
]])
add_layer(report model)
target_link_libraries(kernelgate_report PRIVATE KernelGate::mustache)
target_include_directories(kernelgate_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")

# What `kernelgate init` writes.
file(GLOB_RECURSE starter_names CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/starter" starter/*)
set(starter_files "")
foreach(name IN LISTS starter_names)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS starter/${name})
  file(READ starter/${name} text)
  string(APPEND starter_files "  {\"${name}\", R\"asset(${text})asset\"},\n")
endforeach()
file(CONFIGURE OUTPUT generated/starter.hpp @ONLY CONTENT [[
#pragma once
#include <string_view>
#include <utility>
inline constexpr std::pair<std::string_view, std::string_view> kStarterFiles[] = {
@starter_files@};
]])

# What the driver loads into any program, which may bring an older libstdc++.
function(add_injection name)
  add_library(kernelgate_${name} MODULE ${ARGN})
  set_target_properties(kernelgate_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/kernelgate")
  target_include_directories(kernelgate_${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(kernelgate_${name} PRIVATE Boost::headers Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(kernelgate_${name} PRIVATE -static-libstdc++ -static-libgcc LINKER:-z,nodelete
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/trace/exports.map")
endfunction()
add_injection(trace trace/cards.cpp trace/cupti.cpp trace/launch_list.cpp trace/log.cpp trace/nvtx.cpp trace/torch_cache.cpp
                    trace/turns.cpp)
add_injection(race trace/race/device_functions.cpp trace/race/injection.cpp trace/race/kernels.cpp trace/race/run.cpp
                   trace/race/streams.cpp)
compile_as_one_if_asked(kernelgate_race)
configure_file(trace/race/patch.cu "${PROJECT_BINARY_DIR}/lib/kernelgate/race/patch.cu" COPYONLY)
configure_file(model/delays.hpp "${PROJECT_BINARY_DIR}/lib/kernelgate/race/model/delays.hpp" COPYONLY)
add_library(kernelgate_clock MODULE trace/clock.cpp)
target_link_libraries(kernelgate_clock PRIVATE ${CMAKE_DL_LIBS})
target_link_options(kernelgate_clock PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
set_target_properties(kernelgate_clock PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/kernelgate")
configure_file(trace/sitecustomize.py "${PROJECT_BINARY_DIR}/lib/kernelgate/python/sitecustomize.py" COPYONLY)
file(GLOB python_package CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/python/kernelgate/*.py")
foreach(file IN LISTS python_package)
  cmake_path(GET file FILENAME name)
  configure_file("${file}" "${PROJECT_BINARY_DIR}/lib/kernelgate/packages/kernelgate/${name}" COPYONLY)
endforeach()

file(GLOB command_sources CONFIGURE_DEPENDS commands/*.cpp)
add_executable(kernelgate ${command_sources})
add_executable(KernelGate::kernelgate ALIAS kernelgate)
add_dependencies(kernelgate kernelgate_trace kernelgate_race kernelgate_clock)
compile_as_one_if_asked(kernelgate)
# The commands only join the layers up, and full optimisation would double their time to compile.
target_compile_options(kernelgate PRIVATE $<$<CONFIG:Release>:-Og>)
target_link_libraries(kernelgate PRIVATE kernelgate_plan kernelgate_report CLI11::CLI11)
target_include_directories(kernelgate PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
target_compile_definitions(kernelgate PRIVATE KERNELGATE_VERSION="${PROJECT_VERSION}"
                                              KERNELGATE_REPOSITORY="${KERNELGATE_REPOSITORY}")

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
  list(FILTER check_sources EXCLUDE REGEX "/gtest_[a-z]+.cpp$")
  add_part(check ${check_sources})
  target_link_libraries(kernelgate_check PUBLIC kernelgate_cuda PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  compile_as_one_if_asked(kernelgate_cuda kernelgate_check)

  add_part(test check/gtest_printer.cpp check/gtest_support.cpp)
  target_link_libraries(kernelgate_test PUBLIC kernelgate_check GTest::gmock GTest::gtest)

  file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp bench/*.cu)
  list(FILTER bench_sources EXCLUDE REGEX "/main.cpp$")
  add_part(bench ${bench_sources})
  target_link_libraries(kernelgate_bench PUBLIC kernelgate_check benchmark::benchmark
                                         PRIVATE kernelgate_machine kernelgate_statistics)

  add_part(bench_main bench/main.cpp)
  target_link_libraries(kernelgate_bench_main PUBLIC kernelgate_bench)
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Fetched.cmake)
endif()
if(KERNELGATE_INSTALL)
  include(cmake/Install.cmake)
endif()
