# Run by ctest: adds one test for each GoogleTest case of a program, each in a process of its own.
#
# gtest_discover_tests is not used because it lets any skip pass, and loses labels and resource groups.
cmake_policy(VERSION 3.25)

function(kernelgate_discover)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;PROGRAM;GATE;BUILD;HOST;SANITIZE;TIMEOUT" "LABELS")
  set(wrapper "${arg_GATE}" test --build "${arg_BUILD}" --program "${arg_PROGRAM}" --timeout ${arg_TIMEOUT})
  set(properties SKIP_RETURN_CODE 77)
  if(arg_HOST)
    list(APPEND wrapper --host)
  else()
    list(APPEND properties FIXTURES_REQUIRED kernelgate_gpu RESOURCE_GROUPS gpus:1)
  endif()

  # The flags override GTEST_FILTER and GTEST_OUTPUT, if they were inherited.
  execute_process(COMMAND "${arg_PROGRAM}" --gtest_list_tests --gtest_filter=* --gtest_output=
                  OUTPUT_VARIABLE listing RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 60)
  string(REGEX REPLACE "  # [^\n]*" "" listing "${listing}")
  string(REGEX MATCHALL "[^\n]+" lines "${listing}")
  set(found OFF)
  foreach(line IN LISTS lines)
    if(line MATCHES "^[A-Za-z0-9_/]+\\.$")
      set(suite "${line}")
    elseif(line MATCHES "^  ([A-Za-z0-9_/]+)$")
      set(case "${suite}${CMAKE_MATCH_1}")
      set(test "${arg_NAME}.${case}")
      set(found ON)
      if(suite MATCHES "Nightly")
        add_test("${test}" ${wrapper} --name "${test}" --filter "${case}" --alone)
        set(labels nightly ${arg_LABELS})
        list(REMOVE_ITEM labels correctness)
        set_tests_properties("${test}" PROPERTIES LABELS "${labels}" ${properties} RUN_SERIAL ON)
      else()
        add_test("${test}" ${wrapper} --name "${test}" --filter "${case}")
        set_tests_properties("${test}" PROPERTIES LABELS "${arg_LABELS}" ${properties})
      endif()
    endif()
  endforeach()

  # A program that is missing, crashes or has no tests must not vanish from the run.
  if(failed OR NOT found)
    add_test("${arg_NAME}.all" ${wrapper} --name "${arg_NAME}.all" --filter "*")
    set_tests_properties("${arg_NAME}.all" PROPERTIES LABELS "${arg_LABELS}" ${properties})
  endif()

  if(arg_SANITIZE)
    foreach(tool memcheck racecheck initcheck synccheck)
      # Only memcheck supports dynamic parallelism.
      set(filter "-*Nightly*:*Cdp*")
      if(tool STREQUAL "memcheck")
        set(filter "-*Nightly*")
      endif()
      set(test "${arg_NAME}.${tool}")
      add_test("${test}" ${wrapper} --name "${test}" "--filter=${filter}" --sanitizer ${tool})
      set_tests_properties("${test}" PROPERTIES LABELS "nightly;sanitizer" ${properties})
    endforeach()
  endif()
endfunction()
