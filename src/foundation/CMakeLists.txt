add_library(gnomon-foundation OBJECT collections.cpp dispatch.cpp files.cpp object.cpp process.cpp string.cpp)
target_link_libraries(gnomon-foundation PRIVATE fmt::fmt)
# As in Objective-C, many methods may be called on a null pointer.
target_compile_options(gnomon-foundation PRIVATE -fblocks -fno-delete-null-pointer-checks
                       -Wno-tautological-undefined-compare -fno-sanitize=null)
