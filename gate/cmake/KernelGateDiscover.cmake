# Run by ctest: adds one test for each GoogleTest case of a program.
#
# gtest_discover_tests is not used because it lets any skip pass, and loses labels.
cmake_policy(VERSION 3.25)

# Called from kernelgate_discover, whose variables it reads. A name may hold anything, so it is never put in a list.
function(kernelgate_add_case case filter)
  string(REGEX REPLACE "\\.[^.]*$" "" suite "${case}")
  set(flags "")
  set(labels ${arg_LABELS})
  set(alone OFF)
  if(suite MATCHES "AllGpus")
    list(APPEND flags --all-gpus)
  endif()
  if(suite MATCHES "Nightly|Alone")
    set(alone ON)
    list(APPEND flags --alone)
  endif()
  if(suite MATCHES "Nightly")
    list(REMOVE_ITEM labels correctness)
    list(APPEND labels nightly)
  endif()
  add_test("${arg_NAME}.${case}" ${wrapper} ${flags} "--name=${arg_NAME}.${case}" "--filter=${filter}")
  set_tests_properties("${arg_NAME}.${case}" PROPERTIES LABELS "${labels}" RUN_SERIAL ${alone} ${properties})
  # The first may run the others too, so each program's first starts before any that would only wait.
  if(NOT alone AND NOT has_a_first)
    set_tests_properties("${arg_NAME}.${case}" PROPERTIES COST 500)
    set(has_a_first ON PARENT_SCOPE)
  endif()
endfunction()

function(kernelgate_discover)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME;PROGRAM;GATE;BUILD;HOST;SANITIZE;TIMEOUT" "LABELS")
  set(wrapper "${arg_GATE}" test --build "${arg_BUILD}" --program "${arg_PROGRAM}" --timeout ${arg_TIMEOUT})
  set(properties SKIP_RETURN_CODE 77)
  if(arg_HOST)
    list(APPEND wrapper --host)
  else()
    list(APPEND properties FIXTURES_REQUIRED kernelgate_gpu)
  endif()

  execute_process(COMMAND "${arg_GATE}" discover --program "${arg_PROGRAM}" OUTPUT_VARIABLE cases RESULT_VARIABLE failed ERROR_QUIET)
  cmake_language(EVAL CODE "${cases}")

  # A program that is missing, crashes or has no tests must not vanish from the run.
  if(failed OR NOT cases)
    add_test("${arg_NAME}.all" ${wrapper} --name "${arg_NAME}.all" --filter "*")
    set_tests_properties("${arg_NAME}.all" PROPERTIES LABELS "${arg_LABELS}" ${properties})
  endif()

  if(arg_SANITIZE)
    foreach(tool memcheck racecheck initcheck synccheck)
      set(test "${arg_NAME}.${tool}")
      add_test("${test}" ${wrapper} --name "${test}" --sanitizer ${tool})
      set_tests_properties("${test}" PROPERTIES LABELS "nightly;sanitizer" ${properties})
    endforeach()
  endif()
endfunction()
