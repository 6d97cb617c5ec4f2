add_family(transfers SOURCES negate.cu memory.cpp)
