add_family(launch SOURCES coordinates.cu segments.cu first_load.cu)
