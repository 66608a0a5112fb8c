gnomon_add_test(simd-test SOURCES simd_test.cpp layout.c LIBRARIES gnomon-simd)
