#include "msl/lower/builtins.h"

#include <algorithm>

namespace gnomon::msl {
namespace {

using enum BuiltinAttribute::Use;
using enum BuiltinAttribute::Rule;
using namespace spv;

constexpr Type kUint3{Type::Int, 32, 3};
constexpr Type kFloat2{Type::Float, 32, 2};
constexpr Type kFloat3{Type::Float, 32, 3};
constexpr Type kFloat4{Type::Float, 32, 4};
constexpr uint8_t kAnyInput = VertexIn | FragmentIn | KernelIn;

constexpr BuiltinAttribute kBuiltins[] = {
    {"vertex_id", VertexIn, kUint, BuiltInVertexIndex},
    {"instance_id", VertexIn, kUint, BuiltInInstanceIndex},
    {"base_vertex", VertexIn, kUint, BuiltInBaseVertex, Plain, CapabilityDrawParameters},
    {"base_instance", VertexIn, kUint, BuiltInBaseInstance, Plain, CapabilityDrawParameters},
    {"amplification_id", VertexIn | FragmentIn, kUint, BuiltInMax, Zero},
    {"amplification_count", VertexIn | FragmentIn, kUint, BuiltInMax, One},

    {"position", VertexOut, kFloat4, BuiltInPosition},
    {"point_size", VertexOut, kFloat, BuiltInPointSize},
    {"clip_distance", VertexOut | FragmentIn, kFloat, BuiltInClipDistance, Plain, CapabilityClipDistance},
    {"render_target_array_index", VertexOut | FragmentIn, kUint, BuiltInLayer, Plain, CapabilityShaderLayer},
    {"viewport_array_index", VertexOut | FragmentIn, kUint, BuiltInViewportIndex, Plain, CapabilityShaderViewportIndex},

    {"position", FragmentIn, kFloat4, BuiltInFragCoord},
    {"point_size", FragmentIn, kFloat, BuiltInMax, One},
    {"front_facing", FragmentIn, kBool, BuiltInFrontFacing},
    {"point_coord", FragmentIn, kFloat2, BuiltInPointCoord},
    {"sample_id", FragmentIn, kUint, BuiltInSampleId, Plain, CapabilitySampleRateShading},
    {"sample_mask", FragmentIn | FragmentOut, kUint, BuiltInSampleMask},
    {"primitive_id", FragmentIn, kUint, BuiltInPrimitiveId, Plain, CapabilityGeometry},
    {"barycentric_coord", FragmentIn, kFloat3, BuiltInBaryCoordKHR, Plain, CapabilityFragmentBarycentricKHR},
    {"__linear_barycentric_coord", FragmentIn, kFloat3, BuiltInBaryCoordNoPerspKHR, Plain,
     CapabilityFragmentBarycentricKHR},
    {"depth", FragmentOut, kFloat, BuiltInFragDepth},
    {"stencil", FragmentOut, kUint, BuiltInFragStencilRefEXT, Plain, CapabilityStencilExportEXT},
    {"__sample_position", FragmentIn, kFloat2, BuiltInSamplePosition, Plain, CapabilitySampleRateShading},

    {"thread_position_in_grid", KernelIn, kUint3, BuiltInGlobalInvocationId, Thread},
    {"thread_position_in_threadgroup", KernelIn, kUint3, BuiltInLocalInvocationId},
    {"thread_index_in_threadgroup", KernelIn, kUint, BuiltInLocalInvocationIndex},
    {"threadgroup_position_in_grid", KernelIn, kUint3, BuiltInWorkgroupId, Threadgroup},
    {"threads_per_grid", KernelIn, kUint3, BuiltInNumWorkgroups, Threads},
    {"grid_size", KernelIn, kUint3, BuiltInNumWorkgroups, Threads},
    {"grid_origin", KernelIn, kUint3, BuiltInMax, Zero},
    {"threadgroups_per_grid", KernelIn, kUint3, BuiltInNumWorkgroups, Threadgroups},
    {"threads_per_threadgroup", KernelIn, kUint3, BuiltInMax, Size},
    {"dispatch_threads_per_threadgroup", KernelIn, kUint3, BuiltInMax, FullSize},

    {"thread_execution_width", KernelIn, kUint, BuiltInSubgroupSize, Plain, CapabilityGroupNonUniform},
    {"threads_per_simdgroup", kAnyInput, kUint, BuiltInSubgroupSize, Plain, CapabilityGroupNonUniform},
    {"thread_index_in_simdgroup", kAnyInput, kUint, BuiltInSubgroupLocalInvocationId, Plain, CapabilityGroupNonUniform},
    {"simdgroup_index_in_threadgroup", KernelIn, kUint, BuiltInSubgroupId, Plain, CapabilityGroupNonUniform},
    {"simdgroups_per_threadgroup", KernelIn, kUint, BuiltInNumSubgroups, Plain, CapabilityGroupNonUniform},
    {"dispatch_simdgroups_per_threadgroup", KernelIn, kUint, BuiltInSubgroupSize, FullSimdgroups,
     CapabilityGroupNonUniform},
    {"thread_index_in_quadgroup", FragmentIn | KernelIn, kUint, BuiltInSubgroupLocalInvocationId, QuadLane,
     CapabilityGroupNonUniform},
    {"quadgroup_index_in_threadgroup", KernelIn, kUint, BuiltInLocalInvocationIndex, QuadIndex},
    {"quadgroups_per_threadgroup", KernelIn, kUint, BuiltInMax, Quads},
    {"dispatch_quadgroups_per_threadgroup", KernelIn, kUint, BuiltInMax, FullQuads},
};

}  // namespace

const BuiltinAttribute* findBuiltin(std::string_view attribute, uint8_t uses) {
  const auto* found = std::ranges::find_if(kBuiltins, [&](const BuiltinAttribute& builtin) {
    return builtin.attribute == attribute && (builtin.uses & uses);
  });
  return found == std::end(kBuiltins) ? nullptr : found;
}

bool BuiltinAttribute::accepts(const Layout& layout) const {
  if (id == BuiltInClipDistance && layout.kind == Layout::Array) return layout.length <= 8 && accepts(*layout.element);
  if (layout.kind != Layout::Number || layout.type.kind != type.kind) return false;
  const bool fits = type.count == 3 ? layout.type.count <= 3 : layout.type.count == type.count;
  if (type.kind == Type::Int) return fits && !layout.isSigned && layout.type.bits <= 32;
  return fits && layout.type.bits == type.bits;
}

std::string_view BuiltinAttribute::wantedType() const {
  if (type.kind == Type::Bool) return "bool";
  if (type.kind == Type::Int)
    return type.count == 1 ? "uint or ushort" : "uint or ushort, or a vector of 2 or 3 of them";
  constexpr std::string_view kFloats[] = {"float", "float2", "float3", "float4"};
  return kFloats[type.count - 1];
}

}  // namespace gnomon::msl
