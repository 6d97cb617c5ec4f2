add_family(softmax SOURCES softmax.cpp reference.cpp three_passes.cu online.cu in_registers.cu)
