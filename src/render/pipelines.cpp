#include "render/pipelines.h"

#include <fmt/format.h>

#include <array>

#include "gnomon/error.h"
#include "image/parallel.h"
#include "render/shader_library.h"
#include "render/shaders/types.h"

namespace gnomon::render {
namespace {

using namespace gpu;

constexpr uint32_t kMaskFeatures = kFeatureExtras | kFeatureMasks | kFeatureShadowTarget;
constexpr uint32_t kTileFeatures = kFeatureMasks | kFeatureShadowTarget;
constexpr uint32_t kMaterialFeatures =
    kFeatureTextures | kFeatureTangents | kFeatureEmission | kFeatureExtras | kFeatureShow;
constexpr uint32_t kRequestFeatures = kFeatureAnyLights | kFeatureSoftShadows | kFeatureFixedSplits;
constexpr uint32_t kLightingFeatures = kRequestFeatures | kFeatureManualBias | kFeatureEnvironment |
                                       kFeatureAmbientOcclusion | kFeatureEmission | kFeatureFilter | kFeatureShow;

struct KernelRow {
  const char* name;
  uint32_t threads;
  uint32_t features;
  const char* cpuName = nullptr;  // Of a form with kCpuTileThreads threads.

  bool takesCpuForm(uint32_t wanted) const { return cpuName != nullptr && (wanted & kFeatureCpu) != 0; }
};

constexpr std::array<KernelRow, 16> kKernels{{
    {"cullInstances", 64, kFeatureShadowTarget},
    {"cullClusters", 64, kFeatureShadowTarget},
    {"cullHiddenClusters", 64, kFeatureShadowTarget},
    {"setUpTriangles", kClusterSize, kMaskFeatures},
    {"binLargeTriangles", kGpuTileThreads, kTileFeatures, "binLargeTrianglesOnCpu"},
    {"drawTiles", kGpuTileThreads, kTileFeatures, "drawTilesOnCpu"},
    {"drawMaskedTiles", kMaskedTileThreads, kTileFeatures},
    {"listTextureSets", 64, 0},
    {"evaluateSurfaces", 64, kMaterialFeatures | kRequestFeatures | kFeatureOneTextureSet},
    {"evaluateSurfacesFromTable", 64, kMaterialFeatures | kRequestFeatures},
    {"lightPixels", 64, kLightingFeatures},
    {"keepPages", 64, 0},
    {"sumUpDemand", 64, 0},
    {"storeReceivers", 64, kRequestFeatures},
    {"storeWindowPages", kPageSize, 0},
    {"resolvePixels", 64, kFeatureTemporal | kFeatureHistory | kFeatureShow},
}};

enum class Inputs : uint8_t { None, Position, All };

struct ProgramRow {
  const char* vertex;
  const char* fragment;
  Inputs inputs;
  MTL::PixelFormat color;
  uint32_t features;
  bool blends = false;
};

constexpr std::array<ProgramRow, 8> kPrograms{{
    {"transformVertex", "writeReceiver", Inputs::All, kReceiverFormat, kMaskFeatures},
    {"projectPosition", nullptr, Inputs::Position, MTL::PixelFormatInvalid, 0},
    {"transformVertex", "testMask", Inputs::All, MTL::PixelFormatInvalid, kMaskFeatures},
    {"transformVertex", "shadeFragment", Inputs::All, kColorFormat,
     kMaskFeatures | kMaterialFeatures | kLightingFeatures},
    {"coverPicture", "shadeSky", Inputs::None, kColorFormat, kFeatureEnvironment | kFeatureShow},
    {"transformVertex", "requestBlendedPages", Inputs::All, MTL::PixelFormatInvalid, kFeatureExtras | kRequestFeatures},
    {"transformVertex", "shadeFragment", Inputs::All, kColorFormat,
     kFeatureOverlay | kMaterialFeatures | kLightingFeatures, true},
    {"transformWire", "shadeWire", Inputs::All, kColorFormat, kFeatureExtras},
}};

struct AttributeRow {
  MTL::VertexFormat format;
  BufferSlot slot;
  size_t offset;
  size_t stride;
};

// In the order of gpu::VertexAttribute. Positions have a buffer of their own, so a shadow pass reads nothing else.
constexpr std::array<AttributeRow, 6> kAttributes{{
    {MTL::VertexFormatFloat3, kSlotPositions, 0, 3 * sizeof(float)},
    {MTL::VertexFormatShort2Normalized, kSlotAttributes, offsetof(VertexAttributes, normal), sizeof(VertexAttributes)},
    {MTL::VertexFormatFloat2, kSlotAttributes, offsetof(VertexAttributes, u), sizeof(VertexAttributes)},
    {MTL::VertexFormatChar4Normalized, kSlotAttributes, offsetof(VertexAttributes, tangent), sizeof(VertexAttributes)},
    {MTL::VertexFormatFloat2, kSlotExtras, offsetof(VertexExtras, u), sizeof(VertexExtras)},
    {MTL::VertexFormatUShort4Normalized, kSlotExtras, offsetof(VertexExtras, redGreen), sizeof(VertexExtras)},
}};

Ref<MTL::VertexDescriptor> vertexDescriptor(Inputs inputs, uint32_t features) {
  const size_t all = (features & kFeatureExtras) != 0 ? kAttributes.size() : size_t{kAttributeSecondUv};
  auto descriptor = make<MTL::VertexDescriptor>();
  for (size_t i = 0; i < (inputs == Inputs::Position ? 1 : all); ++i) {
    const AttributeRow& row = kAttributes[i];
    MTL::VertexAttributeDescriptor* attribute = descriptor->attributes()->object(i);
    attribute->setFormat(row.format);
    attribute->setBufferIndex(row.slot);
    attribute->setOffset(row.offset);
    descriptor->layouts()->object(row.slot)->setStride(row.stride);
  }
  return descriptor;
}

template <class Object>
Ref<Object> built(Object* object, const char* name, const NS::Error* error) {
  if (object == nullptr) throw Error(fmt::format("the device cannot run the shader {}: {}", name, describe(error)));
  return NS::TransferPtr(object);
}

}  // namespace

uint32_t threadsPerGroup(Kernel kernel, uint32_t features) {
  const KernelRow& row = kKernels[static_cast<size_t>(kernel)];
  return row.takesCpuForm(features) ? uint32_t{kCpuTileThreads} : row.threads;
}

Pipelines::Pipelines(MTL::Device* device) : device_(device) {
  const AutoreleaseScope scope;
  const std::span<const std::byte> bytes = shaderLibrary();
  dispatch_data_t data = dispatch_data_create(bytes.data(), bytes.size(), nullptr, DISPATCH_DATA_DESTRUCTOR_DEFAULT);
  NS::Error* error = nullptr;
  MTL::Library* library = device->newLibrary(data, &error);
  dispatch_release(data);
  library_ = built(library, "library", error);
}

Ref<MTL::Function> Pipelines::function(const char* name, uint32_t features) {
  const auto values = make<MTL::FunctionConstantValues>();
  values->setConstantValue(&features, MTL::DataTypeUInt, NS::UInteger{0});
  NS::Error* error = nullptr;
  MTL::Function* result = library_->newFunction(NS::String::string(name, NS::UTF8StringEncoding), values.get(), &error);
  return built(result, name, error);
}

MTL::ComputePipelineState* Pipelines::get(Kernel kernel, uint32_t features) {
  const KernelRow& row = kKernels[static_cast<size_t>(kernel)];
  features &= row.features | kFeatureGrid | kFeatureCpu | kFeatureRunsAllBranches;
  std::unique_lock lock(mutex_);
  Ref<MTL::ComputePipelineState>& state = kernels_[{kernel, features}];
  lock.unlock();
  if (!state) {
    const AutoreleaseScope scope;
    NS::Error* error = nullptr;
    MTL::ComputePipelineState* result = device_->newComputePipelineState(
        function(row.takesCpuForm(features) ? row.cpuName : row.name, features).get(), &error);
    state = built(result, row.name, error);
  }
  return state.get();
}

MTL::RenderPipelineState* Pipelines::get(Program program, uint32_t features) {
  const ProgramRow& row = kPrograms[static_cast<size_t>(program)];
  features &= row.features;
  Ref<MTL::RenderPipelineState>& state = programs_[{program, features}];
  if (state) return state.get();

  const auto descriptor = make<MTL::RenderPipelineDescriptor>();
  descriptor->setVertexFunction(function(row.vertex, features).get());
  if (row.fragment != nullptr) descriptor->setFragmentFunction(function(row.fragment, features).get());
  if (row.inputs != Inputs::None) descriptor->setVertexDescriptor(vertexDescriptor(row.inputs, features).get());
  descriptor->setDepthAttachmentPixelFormat(kDepthFormat);
  MTL::RenderPipelineColorAttachmentDescriptor* color = descriptor->colorAttachments()->object(0);
  color->setPixelFormat(row.color);
  color->setBlendingEnabled(row.blends);
  color->setDestinationRGBBlendFactor(MTL::BlendFactorOneMinusSourceAlpha);
  color->setDestinationAlphaBlendFactor(MTL::BlendFactorOneMinusSourceAlpha);
  NS::Error* error = nullptr;
  MTL::RenderPipelineState* result = device_->newRenderPipelineState(descriptor.get(), &error);
  state = built(result, row.fragment != nullptr ? row.fragment : row.vertex, error);
  return state.get();
}

void Pipelines::prepareComputePath(uint32_t features) {
  if (prepared_.contains(features)) return;
  // The slowest to build come first.
  std::vector<std::pair<Kernel, uint32_t>> wanted{
      {Kernel::LightPixels, features},
      {(features & kFeatureTextureTable) != 0 ? Kernel::EvaluateSurfacesFromTable : Kernel::EvaluateSurfaces,
       features}};
  if ((features & (kFeatureTextureTable | kFeatureOneTextureSet)) == 0)
    wanted.emplace_back(Kernel::ListTextureSets, features);
  for (const Kernel kernel : {Kernel::DrawTiles, Kernel::SetUpTriangles, Kernel::BinLargeTriangles,
                              Kernel::CullInstances, Kernel::CullClusters}) {
    wanted.insert(wanted.end(), {{kernel, features}, {kernel, features | kFeatureShadowTarget}});
  }
  wanted.insert(wanted.end(),
                {{Kernel::CullHiddenClusters, features | kFeatureShadowTarget}, {Kernel::SumUpDemand, features}});
  if (spreadsMasks(features)) {
    wanted.insert(wanted.end(),
                  {{Kernel::DrawMaskedTiles, features}, {Kernel::DrawMaskedTiles, features | kFeatureShadowTarget}});
  }
  computePathFailed_ = true;
  forEachIndex(wanted.size(), 1, [&](size_t i) { get(wanted[i].first, wanted[i].second); });
  computePathFailed_ = false;
  prepared_.insert(features);
}

}  // namespace gnomon::render
