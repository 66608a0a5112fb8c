// The top left tile of a 16 x 16 matrix, times the transpose of the tile at (8, 3), times 2, plus 0.5.
kernel void multiplyTiles(device const float* source, device float* result) {
  simdgroup_float8x8 a, b, product;
  simdgroup_load(a, source, 16);
  simdgroup_load(b, source, 16, ulong2(8, 3), true);
  simdgroup_multiply(product, a, b);
  simdgroup_multiply_accumulate(product, product * simdgroup_float8x8(1), simdgroup_float8x8(2),
                                make_filled_simdgroup_matrix<float, 8, 8>(0.5f));
  simdgroup_store(product, result);
}

kernel void contend(device const uint* values, device atomic_uint* words, uint id [[thread_position_in_grid]],
                    uint local [[thread_index_in_threadgroup]]) {
  const uint value = values[id];
  atomic_fetch_add_explicit(words, value, memory_order_relaxed);
  atomic_fetch_min_explicit(words + 1, value, memory_order_relaxed);
  atomic_fetch_max_explicit(words + 2, value, memory_order_relaxed);
  atomic_fetch_xor_explicit(words + 3, value, memory_order_relaxed);
  uint seen = 0;
  while (!atomic_compare_exchange_weak_explicit(words + 4, &seen, seen + value, memory_order_relaxed, memory_order_relaxed)) {}

  threadgroup atomic_uint partial;
  if (local == 0) atomic_store_explicit(&partial, 0, memory_order_relaxed);
  threadgroup_barrier(mem_flags::mem_threadgroup);
  atomic_fetch_add_explicit(&partial, value, memory_order_relaxed);
  threadgroup_barrier(mem_flags::mem_threadgroup);
  if (local == 0) atomic_fetch_add_explicit(words + 5, atomic_load_explicit(&partial, memory_order_relaxed), memory_order_relaxed);
}

kernel void contendWidely(device const ulong* values, device atomic_ulong* ends, device atomic_float& sum,
                          uint id [[thread_position_in_grid]]) {
  atomic_min_explicit(ends, values[id], memory_order_relaxed);
  atomic_max_explicit(ends + 1, values[id], memory_order_relaxed);
  atomic_fetch_add_explicit(&sum, 2.0f, memory_order_relaxed);
  atomic_fetch_sub_explicit(&sum, 0.25f, memory_order_relaxed);
}

// Neighbouring threads write the bytes of one word.
kernel void scanAndReverse(device uchar* values, threadgroup uchar* scratch, uint id [[thread_position_in_grid]],
                           ushort local [[thread_position_in_threadgroup]], ushort size [[threads_per_threadgroup]]) {
  threadgroup uchar* from = scratch;
  threadgroup uchar* to = scratch + size;
  from[local] = values[id];
  for (ushort step = 1; step < size; step *= 2) {
    threadgroup_barrier(mem_flags::mem_threadgroup);
    to[local] = from[local] + (local >= step ? from[local - step] : 0);
    threadgroup uchar* const old = from;
    from = to;
    to = old;
  }
  values[id] = from[local];
  threadgroup_barrier(mem_flags::mem_device);
  const uchar opposite = values[id - local + size - 1 - local];
  threadgroup_barrier(mem_flags::mem_device);
  values[id] = opposite;
}
