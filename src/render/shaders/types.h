// The data that the renderer's host code and shaders share.
//
// Frame space has the world's axes and its origin at the eye. Depth is reversed in every view: 1 is nearest and 0 is
// empty, so that a zeroed buffer is a cleared one and depths order like their bits.
#pragma once

#include <simd/simd.h>

#ifdef __METAL_VERSION__
#define GNOMON_DEVICE device
#define GNOMON_CONSTANT constant
#else
#include <cstdint>
#define GNOMON_DEVICE
#define GNOMON_CONSTANT inline constexpr
#endif

namespace gnomon::gpu {

enum : uint32_t {
  kClusterSize = 64,  // Triangles.
  kMaxLods = 8,
  kMaxLights = 256,
  kMaxCascades = 16,
  kPageShift = 6,
  kPageSize = 1 << kPageShift,
  kPageTexels = kPageSize * kPageSize,
  kReservedPages = 1,    // A table entry of zero leads to an empty page.
  kMostSoftLevels = 7,   // Soft shadows read this many levels above a receiver's own.
  kPagesPerLayer = 256,  // In the texture that hardware comparison reads.
  kTileShift = 4,
  kTileSize = 1 << kTileShift,
  kTilesPerPage = kPageTexels / (kTileSize * kTileSize),
  kBlockSize = 8,  // Pixel kernels take a square of this side for each threadgroup.
  kBlockPixels = kBlockSize * kBlockSize,
  kCpuTileThreads = 8,  // For each tile, which has as many lists of triangles.
  kGpuTileThreads = 32,
  kMaskedTileThreads = 128,
  kNone = 0xFFFFFFFF,
};

// Work items are spread over a grid of kGridWidth x rows x depth threadgroups, which lifts the limit of 65,535 on one
// axis. A CPU device gives each core a range of z, so with a layer for each, every core gets a share of every part.
enum : uint32_t { kGridWidth = 64, kMostGridRows = 65535 };

// An entry of the page table holds one bit for each tile that is read, above the page's place in the pool.
enum : uint32_t { kFirstTileBit = 1 << 16, kAllTiles = ~uint32_t{kFirstTileBit - 1} };

// A mesh is simplified until its error reaches this share of a pixel or texel.
GNOMON_CONSTANT float kLodTolerance = 0.5F;

// Where the light grazes a surface, its texels may be this much finer than its pixels.
GNOMON_CONSTANT float kMostRefinement = 6;

// Bits of the one function constant that specialises every shader.
enum Feature : uint32_t {
  kFeatureTextures = 0x1F,  // One bit for each TextureRole.
  kFeatureEmission = 1 << 5,
  kFeatureExtras = 1 << 6,  // Colours or a second set of texture coordinates.
  kFeatureMasks = 1 << 7,
  kFeatureCpu = 1 << 8,
  kFeatureShadowTarget = 1 << 9,
  kFeatureAnyLights = 1 << 10,  // Anything but a single sun that casts shadows.
  kFeatureSoftShadows = 1 << 11,
  kFeatureFixedSplits = 1 << 12,
  kFeatureManualBias = 1 << 13,
  kFeatureEnvironment = 1 << 14,
  kFeatureAmbientOcclusion = 1 << 15,
  kFeatureTemporal = 1 << 16,
  kFeatureOverlay = 1 << 17,
  kFeatureOneTextureSet = 1 << 18,
  kFeatureHistory = 1 << 19,
  kFeatureFilterShift = 20,
  kFeatureFilter = 7 << kFeatureFilterShift,
  kFeatureRunsAllBranches = 1 << 23,  // Even those that no lane takes.
  kFeatureShowShift = 24,
  kFeatureShow = 7 << kFeatureShowShift,
  kFeatureGridShift = 27,
  kFeatureGrid = 7 << kFeatureGridShift,  // The logarithm of the grid's depth.
  kFeatureTangents = 1 << 30,
  kFeatureTextureTable = 1U << 31,  // An argument buffer holds every texture set.
};

// A mask's texels take long to arrive, and a tile full of leaves would keep a whole GPU waiting. So there, each
// masked triangle of each tile is a work item of its own. That also takes masks out of the way of other triangles.
constexpr bool spreadsMasks(uint32_t features) {
  return (features & kFeatureMasks) != 0 && (features & (kFeatureCpu | kFeatureRunsAllBranches)) != kFeatureCpu;
}

enum Filter : uint32_t { kFilterHard, kFilterHardware, kFilterPcf, kFilterPoisson, kFilterBilinear };
enum Output : uint32_t { kShowColor, kShowShadow, kShowDepth, kShowNormal, kShowCascades };

enum BufferSlot : uint32_t {
  kSlotPositions,
  kSlotAttributes,
  kSlotExtras,
  kSlotIndices,
  kSlotInstances,
  kSlotMeshes,
  kSlotClusterBounds,
  kSlotOwners,
  kSlotMaterials,
  kSlotMaskQuads,
  kSlotFrame,
  kSlotLights,
  kSlotViews,
  kSlotPageTable,
  kSlotPool,
  kSlotPages,
  kSlotDemand,
  kSlotViewDemands,
  kSlotVisibility,
  kSlotReceivers,
  kSlotSurfaces,
  kSlotPass,          // Small values for one draw or dispatch.
  kSlotFirstScratch,  // Each pass has its own use for the rest.
  kSlotCounters = kSlotFirstScratch,
  kSlotBatches,
  kSlotClusters,
  kSlotPostponed,
  kSlotMasked,
  kSlotLarge,
  kSlotRecords,
  kSlotNodes,
  kSlotHeads,
  kBufferSlots,
  kSlotSetLists = kSlotFirstScratch,
  kSlotSetBlocks,
  kSlotSetSeen,
  kSlotSetRange,
  kSlotDrawList = kSlotFirstScratch,
  kSlotWindow,
};

enum TextureRole : uint32_t { kBaseColor, kMetallicRoughness, kNormalMap, kOcclusion, kEmission, kTextureRoles };

enum TextureSlot : uint32_t {
  kSlotEnvironment = kTextureRoles,
  kSlotComparedPool,
  kSlotSource,
  kSlotTarget,
  kSlotHistory,
  kSlotNextHistory,
  kTextureSlots,
};

enum VertexAttribute : uint32_t {
  kAttributePosition,
  kAttributeNormal,
  kAttributeUv,
  kAttributeTangent,
  kAttributeSecondUv,
  kAttributeColor,
};

struct VertexAttributes {
  uint32_t normal;   // Octahedral, as two signed 16-bit fractions.
  uint32_t tangent;  // Four signed 8-bit fractions. Zero when the mesh has none.
  float u, v;
};

struct VertexExtras {
  float u, v;
  uint32_t redGreen, blueAlpha;  // Unsigned 16-bit fractions.
};

struct Box {
  simd_float3 centre;
  simd_float3 halfSize;
};

struct ClusterBounds {
  Box box;
  float triangleSide;  // Of a square with its triangles' mean area.
};

// Levels of detail start on a cluster boundary.
struct Lod {
  uint32_t firstTriangle;
  uint32_t triangleCount;
  float error;
};

struct MeshRecord {
  Box bounds;
  Lod lods[kMaxLods];
  uint32_t lodCount;
};

enum InstanceFlag : uint32_t {
  kMirrored = 1 << 0,
  kDoubleSided = 1 << 1,
  kClosed = 1 << 2,
  kFlatShaded = 1 << 3,
  kMasked = 1 << 4,
  kSkipsCamera = 1 << 5,  // Nothing of it is opaque.
  kSkipsShadows = 1 << 6,
  kUnlit = 1 << 7,
  kShadowCatcher = 1 << 8,
  kSolid = 1 << 9,  // From outside, its front faces hide its back faces.
};

// Translations are sums of two floats, so that subtracting a view's origin loses nothing.
struct InstanceRecord {
  simd_float4 rows[3];
  simd_float3 translationLow;
  uint32_t mesh;
  uint32_t material;
  uint32_t flags;
  uint32_t idOffset;  // Makes a triangle's index unique in the scene.
  float largestScale;
  float featureSize;    // The distance over which the surface turns by a radian.
  float facetAngle;     // Between a triangle and the normals at its corners, on average.
  float firstLodError;  // In world units.
};

// For each cluster's worth of triangle ids.
struct Owner {
  uint32_t instance;
  uint32_t textureSet;
};

struct UvMapping {
  simd_float2 fromU, fromV, offset;
  uint32_t uvSet;  // kNone when there is no texture.
};

// Materials that differ only in their factors share a texture set, and one dispatch shades them all.
struct TextureSetRecord {
  UvMapping mappings[kTextureRoles];
  uint32_t index;
  uint32_t joinsMaps;  // The normal map's z and w hold roughness and metallic.
};

// Alpha lives in a buffer so that one rasteriser dispatch can test the masks of every material. Each word holds
// the four texels around one corner of the grid, so that a filtered sample is one load.
struct MaskRecord {
  UvMapping mapping;
  simd_float2 size;
  simd_float2 repeatsPerUnit;  // 1 repeats, a half mirrors and 0 clamps.
  uint32_t firstQuad;
  uint32_t nearest;
  float cameraCutoff;
  float shadowCutoff;
};

struct MaterialRecord {
  simd_float4 baseColor;
  simd_float3 emission;
  float metallic;
  float roughness;
  float normalScale;
  float occlusionStrength;
  MaskRecord mask;
};

// What a rasteriser draws into: the picture, which is view 0, or one level of one face of a shadow map.
struct View {
  // From offsets to the origin, to clip space. Clip x and y over w are pixels from the view's centre, y down.
  simd_float4 rows[4];
  simd_float3 originHigh;
  simd_float3 originLow;
  // From the light's map coordinates to texels.
  simd_float2 mapOffset;
  float mapScale;
  uint32_t firstEntry;  // In the page table.
  simd_int2 size;
  float texelSize;  // At w = 1.
};

enum LightKind : uint32_t { kSun, kNarrowSpot, kCube };

struct LightRecord {
  simd_float3 axes[3];  // Right, down and forward.
  simd_float3 position;
  simd_float3 radiance;
  uint32_t kind;
  uint32_t firstView;
  uint32_t levelCount;  // Zero when it casts no shadow.
  float levelOffset;    // The level of a texel of size t in map coordinates is log2(t) plus this.
  float depthScale;     // Depth is depthOffset - depthScale * z for a sun, and depthScale / w for the others.
  float depthOffset;
  float depthRange;  // In world units.
  float spread;      // A penumbra's half width in map coordinates, for each unit of depth between caster and receiver.
  float inverseRange;
  float coneScale, coneOffset;
};

struct Lights {
  LightRecord all[kMaxLights];
};

struct ShadowTuning {
  float texelsPerPixelEdge;  // The inverse of the largest texel, in pixels.
  float reachStart;          // A sun's texel is at least (view depth - reachStart) * reachScale,
  float reachScale;          // which keeps a telephoto view inside the largest map.
  float roundingError;       // What floats lose at the scale of the scene.
  float blendBand;
  float constantBias, slopeBias;
  float filterRadius;  // In texels.
  uint32_t filterSize;
  uint32_t backFaces;
  uint32_t firstFreshPage;  // Earlier pages were drawn by earlier frames.
  uint32_t pageCapacity;
  uint32_t spareTiles;  // Bits that every request adds to its entry. All of them when later samples may read the pages.
  simd_float4 splits[kMaxCascades];  // x and y are a cascade's first and last view depth.
};

struct Capacities {
  uint32_t batches, clusters, postponed, masked, large, records, nodes;
};

struct Frame {
  // A pixel's offset from the view axis is (lateral + x * lateralPerX + y * lateralPerY) * w.
  simd_float3 forward, lateral, lateralPerX, lateralPerY;
  simd_float4 depthToDistance;  // See viewDepthOf().
  simd_float3 irradiance[9];    // Over pi, as weights of the terms in harmonicTerms().
  simd_uint2 size;
  simd_float2 depthShown;  // The view depths that show as white and as black.
  uint32_t stride;         // Of the per-pixel buffers.
  uint32_t instanceCount;
  uint32_t lightCount;
  float perspective;  // 1, or 0 for an orthographic camera.
  float pixelSize;    // At w = 1.
  float textureSharpness;
  float noiseOffset;
  float occlusionRadius;  // In pixels.
  float pointSize;        // In pixels.
  float exposure;
  float backgroundScale;
  float ambientScale;
  float environmentLevels;
  uint32_t transparent;
  uint32_t toneMaps;
  uint32_t encodes;  // The lighting kernel writes the finished picture.
  uint32_t zero;     // See prefetch().
  Capacities capacity;
  ShadowTuning shadows;
};

// Indirect dispatch arguments, then how many items were asked for. That may exceed the list's capacity: the host
// then grows the list and draws again.
struct WorkList {
  uint32_t threadgroups[3];
  uint32_t count;
};

struct RasterCounters {
  WorkList batches, clusters, postponed, masked, large;
  uint32_t records, nodes;
};

// The pages that a view needs drawn. Minima are stored inverted, so that zero is an empty rectangle.
struct ViewDemand {
  uint32_t invertedMin[2];
  uint32_t end[2];
  uint32_t activeView;  // An element of the list of views that need any.
};

struct Demand {
  WorkList tiles;
  uint32_t activeViews;
  uint32_t hasFloors;  // The large casters are drawn.
};

struct Page {
  uint32_t view;
  uint32_t x, y;
  uint32_t invertedFloor;           // The bits of its least depth. A caster below that is hidden.
  float tileFloors[kTilesPerPage];  // The same for each tile, as plain depths. Above 1 where nothing reads it.
};

// Where the pages of one of the last frame's views lie now.
struct ViewMove {
  uint32_t view;  // Or kNone.
  int32_t shiftX, shiftY;
};

// One cluster, or a run of them, of one instance in one view.
struct ClusterItem {
  uint32_t instance, view, firstTriangle, triangleCount;
  int32_t skippedWinding;  // 1 skips clockwise triangles, -1 the others, and 0 none.
};

// Some of the pages in the bounds of a large triangle.
struct LargeItem {
  uint32_t record, view, chunk;
};

// A triangle on the pixel grid, clockwise, in 1/256 pixels with pixel centres on whole numbers.
struct Outline {
  simd_int2 a, b, c;
  float depth, depthPerX, depthPerY;  // At corner a, and for each pixel from it.
  float nearest;
  uint32_t id;
  uint32_t maskedMaterial;  // Or kNone.
};

// (u, v, alpha, 1) / w, at corner a and for each pixel from it.
struct MaskPlanes {
  simd_float4 value, perX, perY;
};

struct TriangleRecord {
  Outline outline;
  MaskPlanes mask;
};

// The rectangle of a view that a render pass covers.
struct Window {
  simd_float2 scale, offset;  // From the view's clip space to Metal's.
  uint32_t view;
};

struct SetRange {
  uint32_t first, count;
};

struct Resolve {
  simd_float4 toPrevious[3];  // From frame space to the last frame's pixel x, pixel y and w.
  simd_float2 jitter;
  float weight;  // Of the new sample.
};

}  // namespace gnomon::gpu
