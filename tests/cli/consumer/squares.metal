#include <metal_stdlib>

kernel void square(device uint* values [[buffer(0)]], uint i [[thread_position_in_grid]]) { values[i] = i * i; }
