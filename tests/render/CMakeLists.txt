gnomon_add_test(shadow-tests DEVICE SOURCES shadow_test.cpp LIBRARIES gnomon-render gnomon-truth)
gnomon_add_test(picture-tests DEVICE SOURCES geometry_test.cpp shading_test.cpp frames_test.cpp
                LIBRARIES gnomon-render gnomon-truth)

function(test_again name program setting filter)
  add_test(NAME ${program}-${name} COMMAND ${program} --gtest_brief=1 --gtest_filter=${filter})
  get_test_property(${program} ENVIRONMENT environment)
  set_tests_properties(${program}-${name} PROPERTIES ENVIRONMENT "${environment};${setting}")
endfunction()

# Some kernels have a second form for GPUs, which the CPU device runs only when told to.
test_again(gpu-kernels shadow-tests GNOMON_KERNELS=gpu
           "Trap.*leaves:Trap.*foliage:Trap.*point_light:Trap.*long_beam:Trap.*knots")
test_again(gpu-kernels picture-tests GNOMON_KERNELS=gpu
           "Geometry.*/compute:BothPaths.*:Frames.MapsAre*/compute:Shading.EachOfMany*/compute")

# Debian's own lavapipe takes other forms again, and has no texture table.
set(system_driver XDG_DATA_HOME=${CMAKE_CURRENT_BINARY_DIR})
test_again(system-driver shadow-tests ${system_driver} "Trap.*leaves")
test_again(system-driver picture-tests ${system_driver} "Shading.EachOfMany*:Shading.AMetallic*/compute")
