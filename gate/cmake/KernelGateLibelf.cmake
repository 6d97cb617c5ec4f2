# Makes KernelGate::libelf, if the library is there. Benchmark programs link it, so the installed package reads this too.

find_library(KERNELGATE_LIBELF_LIBRARY elf)
mark_as_advanced(KERNELGATE_LIBELF_LIBRARY)
if(KERNELGATE_LIBELF_LIBRARY AND NOT TARGET KernelGate::libelf)
  add_library(KernelGate::libelf UNKNOWN IMPORTED GLOBAL)
  set_target_properties(KernelGate::libelf PROPERTIES IMPORTED_LOCATION "${KERNELGATE_LIBELF_LIBRARY}")
endif()
