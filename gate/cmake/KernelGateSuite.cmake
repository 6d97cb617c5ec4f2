# Describes the build's gate in <build>/kernelgate/suite.json, which every kernelgate command reads.

# Sets `out` to the remaining arguments as JSON strings, joined by commas.
function(_kernelgate_json_strings out)
  set(strings "")
  math(EXPR last "${ARGC} - 1")
  foreach(index RANGE 1 ${last})
    string(REPLACE "\\" "\\\\" text "${ARGV${index}}")
    string(REPLACE "\"" "\\\"" text "${text}")
    string(REPLACE "\n" "\\n" text "${text}")
    string(REPLACE "\t" "\\t" text "${text}")
    if(index GREATER 1)
      string(APPEND strings ", ")
    endif()
    string(APPEND strings "\"${text}\"")
  endforeach()
  set(${out} "${strings}" PARENT_SCOPE)
endfunction()

function(_kernelgate_append_json list item)
  get_property(items GLOBAL PROPERTY KERNELGATE_${list})
  if(items)
    string(APPEND items ",")
  endif()
  set_property(GLOBAL PROPERTY KERNELGATE_${list} "${items}\n    ${item}")
endfunction()

function(_kernelgate_compiler_flags out)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  string(REPLACE ";" "," architectures "${CMAKE_CUDA_ARCHITECTURES}")
  string(STRIP "${CMAKE_CUDA_FLAGS} ${CMAKE_CUDA_FLAGS_${type}} -arch=${architectures}" flags)
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# An object that names the commit, toolkit and flags in every result file. The commit is read at each build.
function(_kernelgate_add_build_context)
  if(TARGET kernelgate_build_context)
    return()
  endif()
  set(source "${CMAKE_BINARY_DIR}/kernelgate/build_context.cpp")
  _kernelgate_compiler_flags(flags)
  add_custom_target(kernelgate_read_commit BYPRODUCTS "${source}" VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${source}" "-DSOURCE_DIR=${CMAKE_SOURCE_DIR}" "-DFLAGS=${flags}"
            "-DTOOLKIT=${CMAKE_CUDA_COMPILER_TOOLKIT_VERSION}" -P "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/WriteBuildContext.cmake")
  add_library(kernelgate_build_context OBJECT "${source}")
  add_dependencies(kernelgate_build_context kernelgate_read_commit)
  target_link_libraries(kernelgate_build_context PRIVATE benchmark::benchmark)
endfunction()

function(_kernelgate_start_suite)
  get_property(started GLOBAL PROPERTY KERNELGATE_STARTED)
  if(started)
    return()
  endif()
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    message(FATAL_ERROR "KernelGate needs a generator with one configuration, such as Ninja: a baseline belongs to one.")
  endif()
  set_property(GLOBAL PROPERTY KERNELGATE_STARTED ON)
  # CTest reads it from the build, which may be carried to another machine.
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/KernelGateDiscover.cmake" "${CMAKE_BINARY_DIR}/kernelgate/discover.cmake" COPYONLY)
  # A package that a subdirectory has found is unknown in the top one, where the suite is finished.
  set(gate "$<TARGET_FILE:KernelGate::kernelgate>")
  get_target_property(imported KernelGate::kernelgate IMPORTED)
  if(imported)
    get_target_property(gate KernelGate::kernelgate LOCATION)
  endif()
  set_property(GLOBAL PROPERTY KERNELGATE_PROGRAM "${gate}")
  set_property(GLOBAL PROPERTY KERNELGATE_TOOLKIT "${CMAKE_CUDA_COMPILER_TOOLKIT_VERSION}")
  _kernelgate_compiler_flags(flags)
  set_property(GLOBAL PROPERTY KERNELGATE_FLAGS "${flags}")
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _kernelgate_finish_suite)
endfunction()

# Records the environment and the working folder of a program's test, so that every command runs it as CTest does.
# Before CMake 3.28, only the directory that added a test can read or set its properties.
function(_kernelgate_read_definition name)
  get_property(folder GLOBAL PROPERTY KERNELGATE_FOLDER_${name})
  set(scope "")
  if(NOT folder STREQUAL CMAKE_CURRENT_BINARY_DIR)
    if(CMAKE_VERSION VERSION_LESS 3.28)
      return()
    endif()
    set(scope DIRECTORY "${folder}")
  endif()
  foreach(property ENVIRONMENT ENVIRONMENT_MODIFICATION WORKING_DIRECTORY)
    get_test_property(perf.${name} ${property} ${scope} value)
    if(value STREQUAL "NOTFOUND")
      set(value "")
    endif()
    if(property STREQUAL "WORKING_DIRECTORY" AND value STREQUAL "")
      get_property(value GLOBAL PROPERTY KERNELGATE_RUNS_IN_${name})
    elseif(property STREQUAL "WORKING_DIRECTORY" AND NOT value MATCHES "^[/$]")
      string(PREPEND value "${folder}/")
    endif()
    _kernelgate_json_strings(${property} "${value}")
  endforeach()
  set_property(GLOBAL PROPERTY KERNELGATE_DEFINITION_${name} "\"${name}\": {\"directory\": ${WORKING_DIRECTORY}, \
\"environment\": ${ENVIRONMENT}, \"environment_modification\": ${ENVIRONMENT_MODIFICATION}}")
endfunction()

function(_kernelgate_definitions out)
  get_property(names GLOBAL PROPERTY KERNELGATE_PROGRAM_NAMES)
  set(separator "")
  set(definitions "")
  foreach(name IN LISTS names)
    _kernelgate_read_definition(${name})
    get_property(definition GLOBAL PROPERTY KERNELGATE_DEFINITION_${name})
    string(APPEND definitions "${separator}\n    ${definition}")
    set(separator ",")
  endforeach()
  set(${out} "${definitions}" PARENT_SCOPE)
endfunction()

# CMake's cache does not say who set an entry. This remembers the preset and what was given with -D.
function(_kernelgate_remember_command_line)
  file(STRINGS /proc/self/cmdline words ENCODING UTF-8)
  set(given $CACHE{KERNELGATE_GIVEN})
  set(previous "")
  foreach(word IN LISTS words)
    if(previous MATCHES "^-[DU]$" OR previous STREQUAL "--preset")
      string(REPLACE "--preset" "--preset=" previous "${previous}")
      string(PREPEND word "${previous}")
    endif()
    if(word MATCHES "^-D([A-Za-z0-9_.+-]+)(:[A-Z]+)?=(.*)")
      list(APPEND given ${CMAKE_MATCH_1})
      set(KERNELGATE_GIVEN_${CMAKE_MATCH_1} "${CMAKE_MATCH_3}" CACHE INTERNAL "")
    elseif(word MATCHES "^-U([A-Za-z0-9_*-]+)$")
      string(REPLACE "*" ".*" pattern "^${CMAKE_MATCH_1}$")
      list(FILTER given EXCLUDE REGEX "${pattern}")
    elseif(word MATCHES "^--toolchain")
      list(APPEND given CMAKE_TOOLCHAIN_FILE)
    elseif(word MATCHES "^--preset=(.+)")
      set(KERNELGATE_PRESET "${CMAKE_MATCH_1}" CACHE INTERNAL "")
    endif()
    set(previous "${word}")
  endforeach()
  # CMake reads it only when it first configures a folder.
  if(NOT DEFINED CACHE{KERNELGATE_CUDAARCHS})
    set(KERNELGATE_CUDAARCHS "$ENV{CUDAARCHS}" CACHE INTERNAL "")
  endif()
  list(REMOVE_DUPLICATES given)
  set(KERNELGATE_GIVEN "${given}" CACHE INTERNAL "")
endfunction()

# Sets `out` to true if an ExternalProject at or below that directory is told of the install prefix.
function(_kernelgate_find_installs out directory)
  get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    foreach(property CMAKE_ARGS CMAKE_CACHE_ARGS CMAKE_CACHE_DEFAULT_ARGS CONFIGURE_COMMAND INSTALL_COMMAND INSTALL_DIR)
      get_property(value TARGET ${target} PROPERTY _EP_${property})
      string(FIND "${value}" "${CMAKE_INSTALL_PREFIX}" place)
      if(place GREATER_EQUAL 0)
        set(${out} true)
      endif()
    endforeach()
  endforeach()
  get_property(directories DIRECTORY "${directory}" PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS directories)
    _kernelgate_find_installs(${out} "${inner}")
  endforeach()
  return(PROPAGATE ${out})
endfunction()

# Line information leaves the machine code as it is. Debug information for the device has it already.
function(_kernelgate_add_line_info)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  _kernelgate_targets_below(targets "${CMAKE_SOURCE_DIR}")
  foreach(target IN LISTS targets)
    get_property(kind TARGET ${target} PROPERTY TYPE)
    get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
    get_directory_property(flags DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_FLAGS)
    get_directory_property(more_flags DIRECTORY "${folder}" DEFINITION CMAKE_CUDA_FLAGS_${type})
    get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
    get_property(is_the_kit TARGET ${target} PROPERTY KERNELGATE_IS_THE_KIT)
    if(NOT kind MATCHES "^(UTILITY|INTERFACE_LIBRARY)$" AND NOT is_the_kit
       AND NOT " ${flags} ${more_flags} ${options} " MATCHES "[ ;:](-G|--device-debug)[ ;>]")
      target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-lineinfo>)
    endif()
  endforeach()
endfunction()

# Called from _kernelgate_finish_suite, whose variables it reads.
function(_kernelgate_add_sanitizing_test name labels)
  add_test(NAME ${name} COMMAND "${gate}" sanitize ${ARGN} --build "${CMAKE_BINARY_DIR}" --name ${name})
  # It starts first, so that it runs beside the other tests.
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" COST 1000 SKIP_RETURN_CODE 77 FIXTURES_REQUIRED kernelgate_gpu)
  # A project's own test may not bear a copy of itself running beside it.
  if(SANITIZED_TESTS)
    set_tests_properties(${name} PROPERTIES COST 0 RUN_SERIAL ON)
  endif()
endfunction()

# Runs once, at the end of the top directory.
function(_kernelgate_finish_suite)
  foreach(part PROGRAMS PERF_TESTS TESTS OBJECTS PATHS RESOURCE_BASELINES NEEDS_GPU SANITIZES SANITIZED_TESTS USES_KIT TOOLKIT FLAGS)
    get_property(${part} GLOBAL PROPERTY KERNELGATE_${part})
  endforeach()
  foreach(path IN LISTS PATHS)
    if(TARGET "${path}")
      message(WARNING "kernelgate_add_benchmark took PROGRAM ${path} for a path. If you mean the target, define it first.")
    endif()
  endforeach()
  if(KERNELGATE_LINE_INFO)
    _kernelgate_add_line_info()
  endif()
  _kernelgate_definitions(definitions)
  set(installs false)
  if(COMMAND ExternalProject_Add)
    _kernelgate_find_installs(installs "${CMAKE_SOURCE_DIR}")
  endif()
  _kernelgate_json_strings(dependency_dir "${FETCHCONTENT_BASE_DIR}")
  _kernelgate_remember_command_line()
  string(REPLACE ";" " " given "$CACHE{KERNELGATE_GIVEN}")
  get_property(gate GLOBAL PROPERTY KERNELGATE_PROGRAM)
  _kernelgate_json_strings(kernelgate "${gate}")
  _kernelgate_json_strings(preset "$CACHE{KERNELGATE_PRESET}")
  _kernelgate_json_strings(source_dir "${CMAKE_SOURCE_DIR}")
  _kernelgate_json_strings(binary_dir "${CMAKE_BINARY_DIR}")
  _kernelgate_json_strings(flags "${FLAGS}")
  _kernelgate_json_strings(resource_baselines "${RESOURCE_BASELINES}")
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/kernelgate/suite.json" CONTENT "{
  \"format\": 1,
  \"gpu\": \"${KERNELGATE_GPU}\",
  \"allow_newer_gpu\": $<IF:$<BOOL:${KERNELGATE_ALLOW_NEWER_GPU}>,true,false>,
  \"uses_kit\": $<IF:$<BOOL:${USES_KIT}>,true,false>,
  \"source_dir\": ${source_dir},
  \"binary_dir\": ${binary_dir},
  \"toolkit_version\": \"${TOOLKIT}\",
  \"compiler_flags\": ${flags},
  \"kernelgate\": ${kernelgate},
  \"cmake\": \"${CMAKE_COMMAND}\",
  \"ctest\": \"${CMAKE_CTEST_COMMAND}\",
  \"generator\": \"${CMAKE_GENERATOR}\",
  \"dependency_dir\": ${dependency_dir},
  \"installs_as_it_builds\": ${installs},
  \"preset\": ${preset},
  \"given\": \"${given}\",
  \"tests\": [${TESTS}],
  \"sanitized_tests\": [${SANITIZED_TESTS}],
  \"programs\": [${PROGRAMS}],
  \"definitions\": {${definitions}},
  \"resource_baselines\": ${resource_baselines},
  \"objects\": [${OBJECTS}]
}
")

  # One way to start the program, wherever the package came from.
  file(GENERATE OUTPUT "${CMAKE_BINARY_DIR}/kernelgate/kernelgate" CONTENT "#!/bin/sh\nexec \"${gate}\" \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  if(PROGRAMS)
    add_test(NAME audit COMMAND "${gate}" audit --build "${CMAKE_BINARY_DIR}" --name audit)
    # Some programs name their benchmarks only by running.
    set_tests_properties(audit PROPERTIES LABELS "perf;host" DEPENDS "${PERF_TESTS}")
    # CTest does not tell a test which labels were asked for, so this one tells the benchmarks that it is night.
    add_test(NAME nightly COMMAND "${CMAKE_COMMAND}" -E touch "${CMAKE_BINARY_DIR}/kernelgate/nightly")
    set_tests_properties(nightly PROPERTIES LABELS nightly)
  endif()
  if(SANITIZES OR SANITIZED_TESTS)
    _kernelgate_add_sanitizing_test(sanitize.changed sanitize)
    _kernelgate_add_sanitizing_test(race.changed race --delays)
    _kernelgate_add_sanitizing_test(race.nightly "nightly;delays" --delays --nightly)
  endif()
  if(SANITIZED_TESTS)
    _kernelgate_add_sanitizing_test(sanitize.nightly "nightly;sanitizer" --nightly)
  endif()
  if(NEEDS_GPU)
    add_test(NAME preflight COMMAND "${gate}" preflight --build "${CMAKE_BINARY_DIR}" --name preflight)
    set_tests_properties(preflight PROPERTIES FIXTURES_SETUP kernelgate_gpu)
  endif()

  # One summary after ctest. A project with a CTestCustom.cmake of its own includes this file there.
  set(hooks "${CMAKE_BINARY_DIR}/kernelgate/summary.cmake")
  file(GENERATE OUTPUT "${hooks}" CONTENT "
list(APPEND CTEST_CUSTOM_PRE_TEST [==[\"${gate}\" begin --build \"${CMAKE_BINARY_DIR}\"]==])
list(APPEND CTEST_CUSTOM_POST_TEST [==[\"${gate}\" summary --build \"${CMAKE_BINARY_DIR}\"]==])
")
  if(NOT EXISTS "${CMAKE_BINARY_DIR}/CTestCustom.cmake")
    file(WRITE "${CMAKE_BINARY_DIR}/CTestCustom.cmake" "include([==[${hooks}]==] OPTIONAL)\n")
  endif()
endfunction()
