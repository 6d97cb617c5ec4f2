add_family(graphs SOURCES clip.cpp clip_steps.cu filter.cpp filter_steps.cu reference.cpp)
