add_library(gnomon-metallib STATIC constants.cpp format.cpp)
target_link_libraries(gnomon-metallib PRIVATE fmt::fmt)
