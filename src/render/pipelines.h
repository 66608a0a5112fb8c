// The renderer's pipelines. Each is specialised for the gpu::Feature bits that it depends on, and built on first use.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "render/gpu.h"

namespace gnomon::render {

enum class Kernel : uint8_t {
  CullInstances,
  CullClusters,
  CullHiddenClusters,
  SetUpTriangles,
  BinLargeTriangles,
  DrawTiles,
  DrawMaskedTiles,
  ListTextureSets,
  EvaluateSurfaces,
  EvaluateSurfacesFromTable,
  LightPixels,
  KeepPages,
  SumUpDemand,
  StoreReceivers,
  StoreWindowPages,
  ResolvePixels,
};

enum class Program : uint8_t { Receivers, ShadowDepth, ShadowMask, Forward, Sky, BlendedRequests, Blended, Wires };

constexpr MTL::PixelFormat kColorFormat = MTL::PixelFormatRGBA16Float;
constexpr MTL::PixelFormat kDepthFormat = MTL::PixelFormatDepth32Float;
constexpr MTL::PixelFormat kReceiverFormat = MTL::PixelFormatRG32Uint;

uint32_t threadsPerGroup(Kernel kernel, uint32_t features);

class Pipelines {
 public:
  explicit Pipelines(MTL::Device* device);

  MTL::ComputePipelineState* get(Kernel kernel, uint32_t features);
  MTL::RenderPipelineState* get(Program program, uint32_t features);

  // Builds the compute path's kernels side by side, since a driver may take 100 ms over each.
  void prepareComputePath(uint32_t features);
  // False once that has failed, as it does on a device without 64-bit atomics.
  bool supportsComputePath() const { return !computePathFailed_; }

 private:
  Ref<MTL::Function> function(const char* name, uint32_t features);

  MTL::Device* device_;
  Ref<MTL::Library> library_;
  std::mutex mutex_;
  std::map<std::pair<Kernel, uint32_t>, Ref<MTL::ComputePipelineState>> kernels_;
  std::map<std::pair<Program, uint32_t>, Ref<MTL::RenderPipelineState>> programs_;
  std::set<uint32_t> prepared_;
  bool computePathFailed_ = false;
};

}  // namespace gnomon::render
