# Strict warnings for this directory and those below it. A project that fetches KernelGate is not affected.

set(_kernelgate_warnings -Wall -Wextra -Wshadow -Wconversion -Wsign-conversion -Wnon-virtual-dtor -Wpedantic)
# Designated initialisers leave members at their defaults on purpose.
list(APPEND _kernelgate_warnings -Wno-missing-field-initializers)
set(_kernelgate_cuda_warnings -Xcompiler=-Wall,-Wextra,-Wshadow -Wreorder)
if(KERNELGATE_WARNINGS_AS_ERRORS)
  list(APPEND _kernelgate_warnings -Werror)
  list(APPEND _kernelgate_cuda_warnings --Werror=all-warnings -Xcompiler=-Werror)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND _kernelgate_warnings -Wno-restrict) # GCC 12 raises it inside std::string (GCC bug 105329)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${_kernelgate_warnings}>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:${_kernelgate_cuda_warnings}>")
