add_family(multi_gpu SOURCES diffuse.cu split.cpp reference.cpp)
