// What expectClaims() puts before the claims.
struct Answer {
  float values[4];
  uint count;
};
struct Answers {
  int zero, one;
  Answer first;
};

template <class T>
void answer(device Answer& to, T value) {
  to.values[0] = float(value);
  to.count = 1;
}
template <class T, int N>
void answer(device Answer& to, vec<T, N> value) {
  for (int i = 0; i < N; ++i) to.values[i] = float(value[i]);
  to.count = N;
}

// One triangle over the whole of a layer. uv runs from 0 at the top left to 1 at the bottom right.
struct Corner {
  float4 position [[position]];
  float2 uv;
  uint layer [[render_target_array_index]];
};
vertex Corner cover(uint id [[vertex_id]], uint instance [[instance_id]]) {
  const float2 uv = float2(id & 1, id >> 1) * 2;
  return {float4(uv.x * 2 - 1, 1 - uv.y * 2, 0.25, 1), uv, instance};
}
