// These give each sample of a multisample texture its own address, as Shape::texel() does.
fragment float4 paintColour(Corner in [[stage_in]], uint sample [[sample_id]]) {
  return float4(floor(in.position.xy), in.layer, sample);
}

struct Depth {
  float value [[depth(any)]];
};
fragment Depth paintDepth(Corner in [[stage_in]], uint sample [[sample_id]]) {
  return {dot(float4(floor(in.position.xy), in.layer, sample), float4(1, 16, 256, 4096)) / 16384};
}
