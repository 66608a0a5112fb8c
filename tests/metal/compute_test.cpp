// Kernels, buffers and argument buffers.
#include <sys/mman.h>

#include <numeric>
#include <random>

#include "metal/harness.h"

namespace gnomon::testing {
namespace {

using Kernels = MetalTest;
using Buffers = MetalTest;

const MTL::Size kOne{1, 1, 1};

TEST_F(Kernels, PartialThreadgroupsSeeMetalsPositionsAndSizes) {
  MTL::ComputePipelineState* pipeline = kernel(R"(
    kernel void run(device uint3* out, uint3 at [[thread_position_in_grid]], uint3 grid [[threads_per_grid]],
                    uint3 group [[threadgroup_position_in_grid]], uint3 groups [[threadgroups_per_grid]],
                    uint3 size [[threads_per_threadgroup]], uint3 asked [[dispatch_threads_per_threadgroup]]) {
      device uint3* row = out + 5 * (at.x + grid.x * (at.y + grid.y * at.z));
      row[0] += at + 1; row[1] = group; row[2] = groups; row[3] = size; row[4] = asked;
    })");
  const std::array<uint32_t, 3> group{4, 2, 2};
  for (const std::array<uint32_t, 3> grid : {std::array<uint32_t, 3>{9, 5, 3}, {8, 4, 2}, {1, 1, 1}}) {
    MTL::Buffer* out = zeros((grid[0] * grid[1] * grid[2] + 1) * 80);
    compute(pipeline, [&](Compute* encoder) {
      encoder->setBuffer(out, 0, 0);
      encoder->dispatchThreads({grid[0], grid[1], grid[2]}, {group[0], group[1], group[2]});
    });
    const Words values = valuesOf<uint32_t>(out);
    for (uint32_t i = 0; i < grid[0] * grid[1] * grid[2]; ++i) {
      const uint32_t at[] = {i % grid[0], i / grid[0] % grid[1], i / grid[0] / grid[1]};
      for (size_t a = 0; a < 3; ++a) {
        const uint32_t* row = &values[i * 20 + a];
        ASSERT_EQ((Words{row[0], row[4], row[8], row[12], row[16]}),
                  (Words{at[a] + 1, at[a] / group[a], (grid[a] + group[a] - 1) / group[a],
                         std::min(group[a], grid[a] - at[a] / group[a] * group[a]), group[a]}));
      }
    }
    EXPECT_EQ(Words(values.end() - 20, values.end()), Words(20));
  }
}

constexpr const char* kAddIndex =
    "kernel void run(device uint* out, uint i [[thread_position_in_grid]]) { out[i] += i; }";

TEST_F(Kernels, AGridMayHaveMoreThreadgroupsThanVulkanAllows) {
  Words expected(140'001);
  std::iota(expected.begin(), expected.end(), 0);
  MTL::Buffer* out = zeros(expected.size() * 4);
  compute(kernel(kAddIndex), [&](Compute* encoder) {
    encoder->setBuffer(out, 0, 0);
    encoder->dispatchThreadgroups({expected.size(), 1, 1}, kOne);
  });
  EXPECT_EQ(valuesOf<uint32_t>(out), expected);
}

TEST_F(Kernels, EachDispatchSeesTheOneBefore) {
  MTL::ComputePipelineState* step = kernel(R"(
    kernel void run(constant uint& before, device uint3& counts, device uint& after, uint i [[thread_position_in_grid]],
                    uint width [[threads_per_grid]]) {
      if (i == 0) { after = before + width; counts = uint3(width + 1, 1, 1); }
    })");
  for (const MTL::DispatchType type : {MTL::DispatchTypeSerial, MTL::DispatchTypeConcurrent}) {
    MTL::Buffer* counts[] = {buffer(Words{1, 1, 1, 0}), zeros(16, MTL::ResourceStorageModePrivate)};
    MTL::Buffer* sums[] = {zeros(8), zeros(8)};
    submit([&](MTL::CommandBuffer* commands) {
      Compute* encoder = commands->computeCommandEncoder(type);
      encoder->setComputePipelineState(step);
      for (int i = 0; i < 10; ++i) {
        encoder->setBuffer(sums[i % 2], 4, 0);
        encoder->setBuffer(counts[1 - i % 2], 0, 1);
        encoder->setBuffer(sums[1 - i % 2], 4, 2);
        encoder->dispatchThreadgroups(counts[i % 2], 0, kOne);
        if (type == MTL::DispatchTypeConcurrent) encoder->memoryBarrier(MTL::BarrierScopeBuffers);
      }
      encoder->endEncoding();
    });
    EXPECT_EQ(valuesOf<uint32_t>(sums[0]), (Words{0, 55}));
  }
}

TEST_F(Kernels, ConcurrentDispatchesShareAtomics) {
  MTL::ComputePipelineState* pipeline = kernel(R"(
    [[max_total_threads_per_threadgroup(64)]]
    kernel void run(device atomic_ulong* largest, device atomic_uint* count, uint i [[thread_position_in_grid]]) {
      atomic_max_explicit(largest, ulong(i) << 32 | 7, memory_order_relaxed);
      atomic_fetch_add_explicit(count, 1, memory_order_relaxed);
    })");
  EXPECT_EQ(pipeline->maxTotalThreadsPerThreadgroup(), 64U);
  MTL::Buffer* out = zeros(12);
  submit([&](MTL::CommandBuffer* commands) {
    Compute* encoder = commands->computeCommandEncoder(MTL::DispatchTypeConcurrent);
    encoder->setComputePipelineState(pipeline);
    encoder->setBuffer(out, 0, 0);
    encoder->setBuffer(out, 8, 1);
    for (const size_t groups : {3, 5, 2}) encoder->dispatchThreadgroups({groups, 1, 1}, {64, 1, 1});
    encoder->endEncoding();
  });
  EXPECT_EQ(valuesOf<uint32_t>(out), (Words{7, 319, 640}));
}

TEST_F(Kernels, ThreadgroupMemoryHasTheLengthSet) {
  MTL::ComputePipelineState* pipeline = kernel(R"(
    kernel void run(device uint* out, threadgroup uint* shared [[threadgroup(2)]], uint i [[thread_index_in_threadgroup]],
                    uint size [[threads_per_threadgroup]], uint width [[threads_per_simdgroup]]) {
      shared[i] = i;
      threadgroup_barrier(mem_flags::mem_threadgroup);
      if (i == 0) { out[0] = shared[size - 1]; out[1] = width; }
    })");
  for (const uint32_t size : {64, 256}) {
    MTL::Buffer* out = zeros(8);
    compute(pipeline, [&](Compute* encoder) {
      encoder->setBuffer(out, 0, 0);
      encoder->setThreadgroupMemoryLength(size * 4, 2);
      encoder->dispatchThreadgroups(kOne, {size, 1, 1});
    });
    EXPECT_EQ(valuesOf<uint32_t>(out), (Words{size - 1, static_cast<uint32_t>(pipeline->threadExecutionWidth())}));
  }
}

TEST_F(Kernels, MoreArgumentsThanCanBePushedStillBind) {
  std::string parameters;
  std::string sum = "0";
  for (int i = 0; i < 40; ++i) {
    parameters += ", texture2d<uint> t" + std::to_string(i);
    sum += " + t" + std::to_string(i) + ".read(uint2(0)).x";
  }
  MTL::Buffer* out = zeros(200 * 4);
  compute(kernel("kernel void run(device uint* out" + parameters + ") { *out = " + sum + "; }"), [&](Compute* encoder) {
    for (uint32_t i = 0; i < 40; ++i) {
      MTL::Texture* source = texture(describeTexture(MTL::PixelFormatR32Uint, 1, 1));
      source->replaceRegion({0, 0, 1, 1}, 0, &i, 4);
      encoder->setTexture(source, i);
    }
    for (size_t i = 0; i < 200; ++i) {
      encoder->setBuffer(out, i * 4, 0);
      encoder->dispatchThreads(kOne, kOne);
    }
  });
  EXPECT_EQ(valuesOf<uint32_t>(out), Words(200, 39 * 40 / 2));
}

TEST_F(Kernels, AccessOutsideABufferOrTextureHarmsNothing) {
  MTL::ComputePipelineState* pipeline = kernel(R"(
    kernel void run(device uint* small, constant int* indices, texture2d<float, access::write> image,
                    texture2d<float> source, uint i [[thread_position_in_grid]]) {
      int at = indices[i];
      small[at] = small[at + 1] + indices[at] + uint(source.read(uint2(at), at).x) + 1;
      atomic_fetch_add_explicit((device atomic_uint*)small + at, 1, memory_order_relaxed);
      image.write(float4(1), uint2(at, i));
    })");
  MTL::Buffer* before = zeros(4096);
  MTL::Buffer* small = zeros(16);
  MTL::Buffer* after = zeros(4096);
  MTL::Texture* image = texture();
  MTL::Texture* neighbour = texture();
  const std::vector<int> indices = {-1, -300, 64, 100, 1000, 1 << 20, 1 << 28, INT_MAX - 1};
  compute(pipeline, [&](Compute* encoder) {
    encoder->setBuffer(small, 0, 0);
    encoder->setBuffer(buffer(indices), 0, 1);
    encoder->setTexture(image, 0);
    encoder->setTexture(neighbour, 1);
    encoder->dispatchThreads({indices.size(), 1, 1}, {indices.size(), 1, 1});
  });
  EXPECT_EQ(valuesOf<uint32_t>(before), Words(1024));
  EXPECT_EQ(valuesOf<uint32_t>(after), Words(1024));
  EXPECT_EQ(texelsOf<uint32_t>(neighbour), Words(16));
}

TEST_F(Kernels, ReadOnlyBuffersOfEveryWidthAreReadFromTheirOffset) {
  constexpr size_t kWords = 96;
  std::mt19937 random(1);
  Words words(kWords + 32);
  std::ranges::generate(words, std::ref(random));
  const std::pair<std::string, size_t> types[] = {{"uchar", 1}, {"ushort2", 4},       {"uint", 4},
                                                  {"uint2", 8}, {"packed_uint3", 12}, {"uint4", 16},
                                                  {"ulong", 8}, {"ulong2", 16},       {"ulong4", 32}};
  for (const auto& [type, size] : types) {
    MTL::ComputePipelineState* copy =
        kernel("using T = " + type +
               "; kernel void run(device const T* in, device T* out, uint i [[thread_position_in_grid]]) "
               "{ out[i] = in[i]; }");
    for (const size_t offset : {size_t{0}, std::max<size_t>(size, 4), size_t{96}}) {
      MTL::Buffer* out = zeros(kWords * 4);
      compute(copy, [&](Compute* encoder) {
        encoder->setBuffer(buffer(words), offset, 0);
        encoder->setBuffer(out, 0, 1);
        encoder->dispatchThreads({kWords * 4 / size, 1, 1}, {8, 1, 1});
      });
      EXPECT_EQ(valuesOf<uint32_t>(out), Words(std::from_range, std::span(words).subspan(offset / 4, kWords)))
          << type << " at " << offset;
    }
  }
}

TEST_F(Kernels, AccessOutsideAnArrayHarmsNothing) {
  if (!isOnCpu()) GTEST_SKIP() << "needs the CPU device";
  const std::vector<int> indices = {-1, -300'000, 64, 100, 100'000, 1 << 20, 1 << 28, INT_MAX - 1};
  for (const char* declaration :
       {"uint cells[50] = {};", "threadgroup uint cells[50];", "threadgroup uint* cells = memory;"}) {
    SCOPED_TRACE(declaration);
    MTL::Buffer* out = zeros(2 * indices.size() * 4);
    compute(kernel(std::string(R"(
      struct Table { uint rows[8]; };
      constant uint kPrimes[] = {2, 3, 5, 7, 11};
      kernel void run(device uint2* out, constant int* indices, constant Table& table, threadgroup uint* memory,
                      uint i [[thread_position_in_grid]]) {)") +
                   declaration + R"(
        cells[indices[i]] = table.rows[indices[i]] + kPrimes[indices[i]];
        out[i] = uint2(cells[indices[7 - i]] + cells[indices[2]], 1);
      })"),
            [&](Compute* encoder) {
              encoder->setBuffer(out, 0, 0);
              encoder->setBuffer(buffer(indices), 0, 1);
              encoder->setBuffer(zeros(32), 0, 2);
              encoder->setThreadgroupMemoryLength(64, 0);
              encoder->dispatchThreads({indices.size(), 1, 1}, {indices.size(), 1, 1});
            });
    EXPECT_EQ(valuesOf<uint32_t>(out).back(), 1U);
  }
}

TEST_F(Kernels, AnArgumentBufferHoldsPointersAndConstants) {
  const char* source = R"(
    struct Arguments { float scale [[id(0)]]; device const float* in [[id(3)]]; device float* out [[id(4)]]; };
    kernel void run(constant Arguments& a [[buffer(2)]], uint i [[thread_position_in_grid]]) { a.out[i] = a.in[i] * a.scale; })";
  MTL::ArgumentEncoder* arguments = function(source, "run")->newArgumentEncoder(2)->autorelease();
  EXPECT_EQ(arguments->encodedLength(), 24U);
  MTL::Buffer* table = zeros(24);
  MTL::Buffer* in = buffer(Floats{1, 2, 3});
  MTL::Buffer* out = zeros(8);
  arguments->setArgumentBuffer(table, 0);
  *static_cast<float*>(arguments->constantData(0)) = 10;
  arguments->setBuffer(in, 4, 3);
  arguments->setBuffer(out, 0, 4);
  compute(kernel(source), [&](Compute* encoder) {
    encoder->setBuffer(table, 0, 2);
    encoder->useResource(in, MTL::ResourceUsageRead);
    encoder->useResource(out, MTL::ResourceUsageWrite);
    encoder->dispatchThreads({2, 1, 1}, {2, 1, 1});
  });
  EXPECT_EQ(valuesOf<float>(out), (Floats{20, 30}));
}

TEST_F(Kernels, StrayPointersInAnArgumentBufferHarmNothing) {
  if (!isOnCpu()) GTEST_SKIP() << "needs the CPU device";
  MTL::ComputePipelineState* pipeline = kernel(R"(
    struct Slot { device uint* cells; long index; };
    kernel void run(device const Slot* slots, uint i [[thread_position_in_grid]]) {
      device uint* cell = slots[i].cells + slots[i].index;
      *(device uint4*)cell = cell[1] | 7;
      atomic_fetch_or_explicit((device atomic_uint*)cell + 4, 8, memory_order_relaxed);
    })");
  MTL::Buffer* before = zeros(4096);
  MTL::Buffer* small = zeros(256);
  MTL::Buffer* after = zeros(4096);
  const Words ofTheHost(64);
  const uint64_t start = small->gpuAddress();
  const uint64_t released = NS::TransferPtr(device->newBuffer(64 << 20, MTL::ResourceStorageModeShared))->gpuAddress();
  const std::vector<std::array<uint64_t, 2>> slots = {
      {start + 16, 56}, {start, 64},         {start, -8ULL},
      {start, 1000},    {start, 1ULL << 32}, {released, 1 << 20},
      {0, 0},           {~0ULL << 4, 0},     {reinterpret_cast<uintptr_t>(ofTheHost.data()), 0}};
  compute(pipeline, [&](Compute* encoder) {
    encoder->setBuffer(buffer(slots), 0, 0);
    encoder->useResource(small, MTL::ResourceUsageRead | MTL::ResourceUsageWrite);
    encoder->dispatchThreads({slots.size(), 1, 1}, {slots.size(), 1, 1});
  });
  Words lastVectorOnly(64);
  std::fill(lastVectorOnly.end() - 4, lastVectorOnly.end(), 7);
  EXPECT_EQ(valuesOf<uint32_t>(small), lastVectorOnly);
  EXPECT_EQ(valuesOf<uint32_t>(before), Words(1024));
  EXPECT_EQ(valuesOf<uint32_t>(after), Words(1024));
  EXPECT_EQ(ofTheHost, Words(64));
}

TEST_F(Kernels, StrayResourceIdsInAnArgumentBufferHarmNothing) {
  if (device->argumentBuffersSupport() == MTL::ArgumentBuffersTier1) GTEST_SKIP() << "Needs argument buffer tier 2";
  MTL::ComputePipelineState* pipeline = kernel(R"(
    struct Material { texture2d<float> image; sampler filter; texture2d<float, access::write> target; };
    kernel void run(device const Material* materials, device float* out, uint i [[thread_position_in_grid]]) {
      out[i] = 1 + materials[i].image.sample(materials[i].filter, float2(0.5)).x;
      materials[i].target.write(float4(1), uint2(0));
    })");
  std::vector<std::array<uint64_t, 3>> materials;
  for (const uint64_t id : {900ULL, 16'000ULL, 1'000'003ULL, 0x7FFF'FFFFULL, ~0ULL}) materials.push_back({id, id, id});
  MTL::Buffer* out = zeros(materials.size() * sizeof(float));
  compute(pipeline, [&](Compute* encoder) {
    encoder->setBuffer(buffer(materials), 0, 0);
    encoder->setBuffer(out, 0, 1);
    encoder->dispatchThreads({materials.size(), 1, 1}, {materials.size(), 1, 1});
  });
  EXPECT_EQ(valuesOf<float>(out), Floats(materials.size(), 1));
}

TEST_F(Kernels, ArgumentDescriptorsLayOutAsTheStructDoes) {
  const std::pair<MTL::DataType, size_t> members[] = {
      {MTL::DataTypeHalf, 0}, {MTL::DataTypeFloat2x3, 0}, {MTL::DataTypeUInt, 3}, {MTL::DataTypePointer, 0}};
  std::vector<const NS::Object*> descriptors;
  for (const auto& [type, length] : members) {
    MTL::ArgumentDescriptor* descriptor = MTL::ArgumentDescriptor::argumentDescriptor();
    descriptor->setDataType(type);
    descriptor->setArrayLength(length);
    descriptor->setIndex(descriptors.size() * 10);
    descriptors.push_back(descriptor);
  }
  MTL::ArgumentEncoder* arguments = device->newArgumentEncoder(NS::Array::array(descriptors.data(), 4))->autorelease();
  MTL::Buffer* table = zeros(arguments->encodedLength());
  MTL::Buffer* out = zeros(8);
  arguments->setArgumentBuffer(table, 0);
  *static_cast<uint32_t*>(arguments->constantData(22)) = 77;
  arguments->setBuffer(out, 0, 30);
  compute(kernel(R"(
    struct Arguments { half a; float2x3 b; uint c[3]; device uint* out; };
    kernel void run(constant Arguments& a) { a.out[0] = a.c[2]; a.out[1] = sizeof(Arguments); })"),
          [&](Compute* encoder) {
            encoder->setBuffer(table, 0, 0);
            encoder->useResource(out, MTL::ResourceUsageWrite);
            encoder->dispatchThreads(kOne, kOne);
          });
  EXPECT_EQ(valuesOf<uint32_t>(out), (Words{77, static_cast<uint32_t>(arguments->encodedLength())}));
}

TEST_F(Kernels, AnArgumentBufferHoldsTexturesOnTier2) {
  const char* source = R"(
    struct Material { texture2d<float> image; sampler filter; };
    kernel void run(device const Material* materials, device float* out, uint i [[thread_position_in_grid]]) {
      out[i] = materials[i].image.sample(materials[i].filter, float2(0.5)).x;
    })";
  if (device->argumentBuffersSupport() == MTL::ArgumentBuffersTier1) {
    EXPECT_EQ(device->newComputePipelineState(function(source, "run"), &error), nullptr);
    EXPECT_NE(textOf(error).find("[Unsupported]"), std::string::npos);
    return;
  }
  MTL::SamplerState* sampler =
      device->newSamplerState(MTL::SamplerDescriptor::alloc()->init()->autorelease())->autorelease();
  std::vector<MTL::ResourceID> materials;
  for (const float value : {3.0F, 5.0F}) {
    MTL::Texture* image = texture(describeTexture(MTL::PixelFormatR32Float, 1, 1));
    image->replaceRegion({0, 0, 1, 1}, 0, &value, 4);
    materials.insert(materials.end(), {image->gpuResourceID(), sampler->gpuResourceID()});
  }
  MTL::Buffer* out = zeros(8);
  compute(kernel(source), [&](Compute* encoder) {
    encoder->setBuffer(buffer(materials), 0, 0);
    encoder->setBuffer(out, 0, 1);
    encoder->dispatchThreads({2, 1, 1}, {2, 1, 1});
  });
  EXPECT_EQ(valuesOf<float>(out), (Floats{3, 5}));
}

TEST_F(Kernels, CompileOptionsDefineMacrosAndReflectionListsArguments) {
  MTL::CompileOptions* options = MTL::CompileOptions::alloc()->init()->autorelease();
  options->setPreprocessorMacros(NS::Dictionary::dictionary(NS::Number::number(5), text("INDEX")));
  MTL::Library* shaders =
      device->newLibrary(text("kernel void run(device float3* out [[buffer(INDEX)]]) { *out = 1; }"), options, &error);
  ASSERT_NE(shaders, nullptr) << textOf(error);
  MTL::ComputePipelineReflection* reflection = nullptr;
  device
      ->newComputePipelineState(shaders->autorelease()->newFunction(text("run"))->autorelease(),
                                MTL::PipelineOptionArgumentInfo, &reflection, &error)
      ->release();
  ASSERT_EQ(reflection->bindings()->count(), 1U);
  const auto* out = reflection->bindings()->object<MTL::BufferBinding>(0);
  EXPECT_STREQ(out->name()->utf8String(), "out");
  EXPECT_EQ(out->index(), 5U);
  EXPECT_EQ(out->bufferDataSize(), 16U);
}

TEST_F(Buffers, AreZeroEvenInReusedMemory) {
  for (const MTL::ResourceOptions options : {MTL::ResourceStorageModeShared, MTL::ResourceStorageModeManaged,
                                             MTL::ResourceStorageModePrivate, MTL::ResourceCPUCacheModeWriteCombined}) {
    for (const size_t size : {100, 300'001, 100, 300'001}) {
      const auto inner = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
      MTL::Buffer* fresh = zeros(size, options);
      EXPECT_EQ(fresh->contents() == nullptr, options == MTL::ResourceStorageModePrivate);
      MTL::Buffer* copy = zeros(size);
      blit([&](Blit* encoder) {
        encoder->copyFromBuffer(fresh, 0, copy, 0, size);
        encoder->fillBuffer(fresh, {0, size}, 0xAB);
      });
      EXPECT_EQ(valuesOf<uint8_t>(copy), Bytes(size));
    }
  }
}

TEST_F(Buffers, RandomAllocationsNeverOverlap) {
  std::mt19937 random(1);
  std::vector<NS::SharedPtr<MTL::Buffer>> live(50);
  for (int step = 0; step < 2000; ++step) {
    const size_t slot = random() % live.size();
    if (live[slot]) ASSERT_EQ(valuesOf<uint8_t>(live[slot].get()), Bytes(live[slot]->length(), slot + 1));
    live[slot] =
        NS::TransferPtr(device->newBuffer(1 + random() % (2U << random() % 19), MTL::ResourceStorageModeShared));
    ASSERT_EQ(valuesOf<uint8_t>(live[slot].get()), Bytes(live[slot]->length()));
    std::memset(live[slot]->contents(), static_cast<int>(slot + 1), live[slot]->length());
  }
}

TEST_F(Buffers, RandomFillsAndCopiesMatchTheHost) {
  std::mt19937 random(2);
  Bytes expected[] = {Bytes(61), Bytes(61)};
  MTL::Buffer* buffers[] = {zeros(61), zeros(61)};
  blit([&](Blit* encoder) {
    for (int step = 0; step < 300; ++step) {
      const size_t target = random() % 2;
      const size_t size = random() % 20;
      const size_t to = random() % (62 - size);
      const size_t from = random() % (62 - size);
      if (random() % 2) {
        encoder->fillBuffer(buffers[target], {to, size}, step);
        std::fill_n(expected[target].data() + to, size, step);
      } else {
        encoder->copyFromBuffer(buffers[1 - target], from, buffers[target], to, size);
        std::copy_n(expected[1 - target].data() + from, size, expected[target].data() + to);
      }
    }
  });
  for (size_t i = 0; i < 2; ++i) EXPECT_EQ(valuesOf<uint8_t>(buffers[i]), expected[i]);
}

TEST_F(Buffers, TheLastWordOfAVeryLongOneIsReached) {
  const size_t length = std::min<size_t>(device->maxBufferLength(), 2047 << 20);
  MTL::Buffer* huge = zeros(length, MTL::ResourceStorageModePrivate);
  MTL::Buffer* last = zeros(4);
  const uint32_t at = length / 4 - 1;
  compute(kernel("kernel void run(device uint* out, constant uint& at) { out[at] += 42; }"), [&](Compute* encoder) {
    encoder->setBuffer(huge, 0, 0);
    encoder->setBytes(&at, 4, 1);
    encoder->dispatchThreads(kOne, kOne);
  });
  blit([&](Blit* encoder) { encoder->copyFromBuffer(huge, length - 4, last, 0, 4); });
  EXPECT_EQ(valuesOf<uint32_t>(last), Words{42});
  compute(kernel("kernel void run(device const uint* in, constant uint& at, device uint& out) { out += in[at]; }"),
          [&](Compute* encoder) {
            encoder->setBuffer(huge, 0, 0);
            encoder->setBytes(&at, 4, 1);
            encoder->setBuffer(last, 0, 2);
            encoder->dispatchThreads(kOne, kOne);
          });
  EXPECT_EQ(valuesOf<uint32_t>(last), Words{84});
}

TEST_F(Buffers, TheCallersPagesAreUsedInPlace) {
  constexpr size_t kSize = 1 << 16;
  auto* pages =
      static_cast<uint32_t*>(mmap(nullptr, kSize, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  __block bool returned = false;
  MTL::Buffer* wrapped = device->newBuffer(pages, kSize, MTL::ResourceStorageModeShared, ^(void* start, size_t size) {
    returned = munmap(start, size) == 0;
  });
  ASSERT_NE(wrapped, nullptr);
  compute(kernel(kAddIndex), [&](Compute* encoder) {
    encoder->setBuffer(wrapped, 0, 0);
    encoder->dispatchThreads({8, 1, 1}, {8, 1, 1});
  });
  EXPECT_EQ(pages[7], 7U);
  EXPECT_FALSE(returned);
  wrapped->release();
  EXPECT_TRUE(returned);
}

TEST_F(Buffers, AHeapIsABudget) {
  MTL::HeapDescriptor* descriptor = MTL::HeapDescriptor::alloc()->init()->autorelease();
  MTL::TextureDescriptor* shape = describeTexture(MTL::PixelFormatRGBA8Unorm, 16, 16);
  shape->setStorageMode(MTL::StorageModePrivate);
  descriptor->setSize(device->heapTextureSizeAndAlign(shape).size + device->heapBufferSizeAndAlign(100, 0).size);
  MTL::Heap* heap = device->newHeap(descriptor)->autorelease();
  MTL::Texture* first = heap->newTexture(shape)->autorelease();
  EXPECT_EQ(first->heap(), heap);
  EXPECT_EQ(heap->newTexture(shape), nullptr);
  heap->newBuffer(100, MTL::ResourceStorageModePrivate)->release();
  EXPECT_EQ(heap->usedSize(), 1024U);
  first->makeAliasable();
  EXPECT_EQ(heap->usedSize(), 0U);
}

}  // namespace
}  // namespace gnomon::testing
