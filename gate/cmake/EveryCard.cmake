# Builds the kernels of later targets in this directory for every card that nvcc supports, whichever one the project
# around them builds for. PTX alone would not do: a driver cannot compile that of a newer toolkit.

if(NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
  return() # the project's own architectures apply
endif()

execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE cards COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "sm_[0-9]+" cards "${cards}")
list(REMOVE_DUPLICATES cards)
list(SORT cards COMPARE NATURAL)
list(GET cards 0 oldest_card)
string(REPLACE "sm_" "compute_" oldest_ptx "${oldest_card}")
list(JOIN cards "," cards)

# The source is compiled once, to the oldest PTX, and only assembled for each card. CMake's "all" would compile it for
# each. The PTX is kept for cards that are newer than the toolkit.
set(CMAKE_CUDA_ARCHITECTURES OFF)
add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--generate-code=arch=${oldest_ptx},code=[${oldest_ptx},${cards}]>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>")
