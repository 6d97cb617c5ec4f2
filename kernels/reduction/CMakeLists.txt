add_family(reduction SOURCES reduction.cpp tree.cu vectors.cu)
