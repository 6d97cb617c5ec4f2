add_family(scale SOURCES textbook.cu tuned.cu)
