# Each folder is a family, built as the library kernels_<family>. See docs/development.md.

add_library(kernels_common STATIC common/compiled.cu common/launch_shape.cpp common/tensor_map.cpp)
target_include_directories(kernels_common PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(kernels_common PUBLIC KernelGate::cuda PRIVATE fmt::fmt)
# Builds the kernels alone, which is all that the resource gate needs.
add_custom_target(kernels)

function(add_family name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;RELOCATABLE_SOURCES")
  add_library(kernels_${name} STATIC ${arg_SOURCES})
  set(libraries kernels_${name})
  if(arg_RELOCATABLE_SOURCES)
    # Dynamic parallelism needs relocatable code, which would add registers and stack to the other kernels.
    add_library(kernels_${name}_relocatable STATIC ${arg_RELOCATABLE_SOURCES})
    set_target_properties(kernels_${name}_relocatable PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON)
    # Each may call the other.
    target_link_libraries(kernels_${name} PRIVATE kernels_${name}_relocatable)
    target_link_libraries(kernels_${name}_relocatable INTERFACE kernels_${name})
    list(APPEND libraries kernels_${name}_relocatable)
  endif()
  foreach(library IN LISTS libraries)
    target_link_libraries(${library} PUBLIC kernels_common)
  endforeach()
  add_dependencies(kernels ${libraries})
  kernelgate_add_resources(TARGETS ${libraries})
  set_property(GLOBAL APPEND PROPERTY KERNEL_FAMILIES ${name})
endfunction()

file(GLOB family_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(family_list IN LISTS family_lists)
  cmake_path(GET family_list PARENT_PATH family_dir)
  add_subdirectory("${family_dir}")
endforeach()
