// What only fragment functions use, and the records that kernels write for the host's API.
namespace metal {

void discard_fragment();
float2 get_sample_position(uint index);
uint get_num_samples();

namespace interpolation {
struct perspective {};
struct no_perspective {};
}  // namespace interpolation

template <class T>
T __at_centroid(uint port);
template <class T>
T __at_sample(uint port, uint sample);
template <class T>
T __at_offset(uint port, float2 fromCentre);

template <class T, class Mode>
struct interpolant {
  uint __port;

  T interpolate_at_center() const { return __at_offset<T>(__port, 0); }
  T interpolate_at_centroid() const { return __at_centroid<T>(__port); }
  T interpolate_at_sample(uint sample) const { return __at_sample<T>(__port, sample); }
  T interpolate_at_offset(float2 fromCorner) const { return __at_offset<T>(__port, fromCorner - 0.5); }
};

struct MTLDispatchThreadgroupsIndirectArguments {
  uint threadgroupsPerGrid[3];
};
struct MTLDrawPrimitivesIndirectArguments {
  uint vertexCount, instanceCount, vertexStart, baseInstance;
};
struct MTLDrawIndexedPrimitivesIndirectArguments {
  uint indexCount, instanceCount, indexStart;
  int baseVertex;
  uint baseInstance;
};
struct MTLQuadTessellationFactorsHalf {
  half edgeTessellationFactor[4], insideTessellationFactor[2];
};
struct MTLTriangleTessellationFactorsHalf {
  half edgeTessellationFactor[3], insideTessellationFactor;
};

}  // namespace metal
