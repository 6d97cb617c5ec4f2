add_family(streams SOURCES churn.cu product.cu ordering.cpp pipeline.cpp)
