add_family(attention SOURCES attention.cpp reference.cpp unfused.cu mma.cu wgmma.cu)
target_link_libraries(kernels_attention PUBLIC kernels_softmax)
