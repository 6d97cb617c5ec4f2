add_family(fusion SOURCES times_six.cu gelu_chain.cu reference.cpp)
