add_family(gemm SOURCES gemm.cpp reference.cpp naive.cu shared_tiles.cu register_tiles.cu mma.cu wgmma.cu quantize.cu)
