gnomon_add_test(shadow-tests DEVICE SOURCES shadow_test.cpp LIBRARIES gnomon-render gnomon-truth)
gnomon_add_test(picture-tests DEVICE SOURCES geometry_test.cpp shading_test.cpp frames_test.cpp
                LIBRARIES gnomon-render gnomon-truth)

# Some kernels have a second form for GPUs, which the CPU device runs only when told to.
function(test_gpu_kernels program filter)
  add_test(NAME ${program}-gpu-kernels COMMAND ${program} --gtest_brief=1 --gtest_filter=${filter})
  get_test_property(${program} ENVIRONMENT environment)
  set_tests_properties(${program}-gpu-kernels PROPERTIES ENVIRONMENT "${environment};GNOMON_KERNELS=gpu")
endfunction()
test_gpu_kernels(shadow-tests "Trap.*leaves:Trap.*foliage:Trap.*point_light:Trap.*long_beam:Trap.*knots")
test_gpu_kernels(picture-tests "Geometry.*/compute:BothPaths.*:Frames.MapsAre*/compute")
