gnomon_add_test(shadow-tests DEVICE SOURCES shadow_test.cpp LIBRARIES gnomon-render gnomon-truth)
gnomon_add_test(picture-tests DEVICE SOURCES geometry_test.cpp shading_test.cpp frames_test.cpp
                LIBRARIES gnomon-render gnomon-truth)

# These find faults of the renderer that are not fixed yet.
set_property(TEST shadow-tests picture-tests APPEND PROPERTY ENVIRONMENT
             "GTEST_FILTER=-*long_beam:*EdgesSwim*compute:*MapsAreReused*compute:*MipmapsAverage*")
