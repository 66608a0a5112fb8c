#include "msl/front/vocabulary.h"

#include <fmt/core.h>

#include <span>
#include <unordered_map>

namespace gnomon::msl {
namespace {

// A value, and the words that have it, separated by spaces.
template <class T>
using Groups = std::initializer_list<std::pair<T, std::string_view>>;

template <class T>
class Dictionary {
 public:
  Dictionary(Groups<T> groups) {
    for (auto [value, words] : groups) {
      while (!words.empty()) {
        const std::string_view word = words.substr(0, words.find(' '));
        entries_.emplace(word, value);
        words.remove_prefix(std::min(word.size() + 1, words.size()));
      }
    }
  }

  std::optional<T> find(std::string_view word) const {
    const auto found = entries_.find(word);
    return found == entries_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::unordered_map<std::string_view, T> entries_;
};

using Features = Dictionary<std::string_view>;

std::string refusal(const Features& features, std::string_view word) {
  const auto feature = features.find(word);
  return feature ? fmt::format("Gnomon does not support {} yet, which '{}' needs", *feature, word) : "";
}

}  // namespace

std::optional<AttributeArgument> argumentOfAttribute(std::string_view name) {
  static const Dictionary<AttributeArgument> kAttributes = {
      {AttributeArgument::Word, "user depth"},
      {AttributeArgument::Expression,
       "attribute buffer color function_constant host_name id index max_total_threads_per_threadgroup "
       "raster_order_group sampler texture threadgroup"},
      {AttributeArgument::None,
       "vertex fragment kernel visible stitchable stage_in early_fragment_tests post_depth_coverage invariant shared "
       "flat center_perspective center_no_perspective centroid_perspective centroid_no_perspective sample_perspective "
       "sample_no_perspective vertex_id instance_id base_vertex base_instance amplification_id amplification_count "
       "position point_size clip_distance render_target_array_index viewport_array_index front_facing point_coord "
       "sample_id sample_mask primitive_id barycentric_coord stencil thread_position_in_grid threads_per_grid "
       "thread_position_in_threadgroup thread_index_in_threadgroup threadgroup_position_in_grid threadgroups_per_grid "
       "threads_per_threadgroup dispatch_threads_per_threadgroup thread_execution_width threads_per_simdgroup "
       "thread_index_in_simdgroup simdgroup_index_in_threadgroup simdgroups_per_threadgroup "
       "dispatch_simdgroups_per_threadgroup thread_index_in_quadgroup quadgroup_index_in_threadgroup "
       "quadgroups_per_threadgroup dispatch_quadgroups_per_threadgroup grid_origin grid_size"},
  };
  return kAttributes.find(name);
}

std::string refusalOfKeyword(std::string_view word) {
  static const Dictionary<bool> kForbidden = {
      {true, "double goto new throw try catch virtual dynamic_cast typeid register thread_local asm"}};
  static const Features kFeatures = {
      {"mesh shaders", "object_data"}, {"ray tracing", "ray_data"}, {"imageblocks", "threadgroup_imageblock"}};
  return kForbidden.find(word) ? fmt::format("'{}' is not supported in Metal", word) : refusal(kFeatures, word);
}

std::string refusalOfAttribute(std::string_view name) {
  static const Features kFeatures = {
      {"tessellation", "patch patch_id position_in_patch"},
      {"mesh shaders", "mesh object payload primitive_culled max_total_threadgroups_per_mesh_grid"},
      {"ray tracing", "intersection accept_intersection continue_search"},
      {"imageblocks",
       "imageblock_data alias_implicit_imageblock alias_implicit_imageblock_color pixel_position_in_tile "
       "pixels_per_tile tile_index"},
  };
  return refusal(kFeatures, name);
}

std::string refusalOfUndeclared(std::string_view name) {
  static const Features kFeatures = {
      {"tessellation", "patch_control_point"},
      {"mesh shaders", "mesh mesh_grid_properties topology"},
      {"ray tracing",
       "ray intersector intersection_query intersection_params intersection_result intersection_type "
       "acceleration_structure instance_acceleration_structure primitive_acceleration_structure "
       "intersection_function_table triangle_data instancing geometry_type forced_opacity"},
      {"imageblocks", "imageblock imageblock_slice imageblock_layout_explicit imageblock_layout_implicit"},
      {"indirect command buffers",
       "command_buffer render_command compute_command render_pipeline_state compute_pipeline_state primitive_type"},
      {"function tables", "visible_function_table"},
      {"sparse textures", "sparse_color sparse_sample sparse_read sparse_gather sparse_sample_compare"},
      {"rasterisation rate maps", "rasterization_rate_map_data rasterization_rate_map_decoder"},
      {"per-vertex fragment inputs", "vertex_value"},

      {"minimum and maximum filtering", "reduction"},
      {"access to a SIMD-group matrix's elements", "thread_elements"},
      {"shader logging", "os_log os_log_default"},
  };
  return refusal(kFeatures, name);
}

std::string_view metalSpellingOf(std::string_view name) {
  static const Dictionary<std::string_view> kSpellings = {
      {"sampler", "sampler_comparison SamplerState SamplerComparisonState"},
      {"float2", "vec2 vec2f"},
      {"float3", "vec3 vec3f"},
      {"float4", "vec4 vec4f"},
      {"float3x3", "mat3"},
      {"float4x4", "mat4"},
      {"mix", "lerp"},
      {"fract", "frac"},
      {"rsqrt", "inversesqrt"},
      {"dfdx", "dFdx ddx dpdx"},
      {"dfdy", "dFdy ddy dpdy"},
      {"discard_fragment()", "discard"},
  };
  return kSpellings.find(name).value_or("");
}

}  // namespace gnomon::msl
