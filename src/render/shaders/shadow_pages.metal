// Kernels that manage shadow-map pages.
#include "page_requests.h"

[[max_total_threads_per_threadgroup(64)]]
kernel void requestReceiverPages(PageRequests requests, device const uint2* receivers [[buffer(kSlotReceivers)]],
                                 uint3 group [[threadgroup_position_in_grid]], uint lane [[thread_index_in_threadgroup]]) {
  constant Frame& frame = requests.frame;
  const uint2 pixel = pixelInBlock(frame, workItem(group), lane);
  if (any(pixel >= frame.size)) return;
  const uint2 packed = receivers[pixelIndex(frame, pixel)];
  if (!isEmpty(packed)) requestPages(requests, unpackReceiver(frame, float2(pixel) + 0.5, packed));
}

// Moves pages from a window that the hardware drew into the pool. Each threadgroup takes one page.
[[max_total_threads_per_threadgroup(64)]]
kernel void storeWindowPages(depth2d<float> window [[texture(kSlotSource)]], constant uint2& firstPage [[buffer(kSlotPass)]],
                             device const uint* list [[buffer(kSlotDrawList)]], device const Page* pages [[buffer(kSlotPages)]],
                             device float* pool [[buffer(kSlotPool)]], uint group [[threadgroup_position_in_grid]],
                             uint column [[thread_index_in_threadgroup]]) {
  const uint page = list[group];
  const uint2 origin = (uint2(pages[page].x, pages[page].y) - firstPage) * kPageSize;
  for (uint row = 0; row < kPageSize; ++row) {
    pool[texelInPool(page, int2(column, row))] = window.read(origin + uint2(column, row));
  }
}
