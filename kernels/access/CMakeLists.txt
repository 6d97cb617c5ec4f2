add_family(access SOURCES copy.cu transpose.cu stencil.cu texture.cpp)
