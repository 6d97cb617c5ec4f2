add_family(nested SOURCES worklist.cu nested.cpp reference.cpp RELOCATABLE_SOURCES child_launches.cu)
