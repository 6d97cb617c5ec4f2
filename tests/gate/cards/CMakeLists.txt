# A program of its own, because it replaces calls of the CUDA runtime.
kernelgate_add_test(cards HOST SOURCES cards_test.cpp resource_gate_test.cpp resources_test.cpp
                    LIBRARIES KernelGate::bench gate_test_support fake_cuda fake_nvidia-ml)
target_compile_definitions(cards_test PRIVATE NVCC="${CUDAToolkit_NVCC_EXECUTABLE}")
# With the fakes loaded from the start, dlopen finds them and not a real driver.
target_link_options(cards_test PRIVATE LINKER:--no-as-needed,--wrap=cudaGetDevice,--wrap=cudaDeviceGetAttribute)
add_dependencies(cards_test kernelgate)
