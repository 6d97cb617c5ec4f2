add_family(warps SOURCES divergence.cu dot_products.cu register_pressure.cu reference.cpp)
