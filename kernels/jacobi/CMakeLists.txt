add_family(jacobi SOURCES solver.cpp reference.cpp single_sweep.cu while_graph.cu cooperative.cu
                  RELOCATABLE_SOURCES tail_launch.cu)
