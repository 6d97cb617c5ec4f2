# Run at each build. Rewrites OUTPUT only when the commit changed, so that nothing relinks otherwise.

if(DEFINED ENV{KERNELGATE_COMMIT})
  set(commit "$ENV{KERNELGATE_COMMIT}")
else()
  execute_process(COMMAND git -C "${SOURCE_DIR}" describe --always --abbrev=40 --exclude=* --dirty
                  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT commit)
  set(commit unknown)
endif()

file(CONFIGURE OUTPUT "${OUTPUT}" @ONLY CONTENT [=[
#include <benchmark/benchmark.h>

[[maybe_unused]] static const bool kAdded = [] {
  benchmark::AddCustomContext("commit", R"kg(@commit@)kg");
  benchmark::AddCustomContext("toolkit_version", R"kg(@TOOLKIT@)kg");
  benchmark::AddCustomContext("compiler_flags", R"kg(@FLAGS@)kg");
  return true;
}();
]=])
