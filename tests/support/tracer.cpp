#include "support/tracer.h"

#include <embree3/rtcore.h>

#include <algorithm>
#include <glm/ext/matrix_transform.hpp>

#include "gnomon/error.h"

namespace gnomon::testing {
namespace {

RTCDevice embree() {
  static const std::unique_ptr<RTCDeviceTy, void (*)(RTCDevice)> device(rtcNewDevice(nullptr), rtcReleaseDevice);
  if (!device) throw Error("Embree could not start");
  return device.get();
}

std::shared_ptr<RTCSceneTy> newScene() {
  std::shared_ptr<RTCSceneTy> scene(rtcNewScene(embree()), rtcReleaseScene);
  rtcSetSceneFlags(scene.get(), RTCSceneFlags(RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION));
  return scene;
}

void attach(RTCScene scene, RTCGeometry geometry, unsigned id) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(scene, geometry, id);
  rtcReleaseGeometry(geometry);
}

std::shared_ptr<RTCSceneTy> newMeshScene(const Mesh& mesh, const Mat4& transform) {
  RTCGeometry geometry = rtcNewGeometry(embree(), RTC_GEOMETRY_TYPE_TRIANGLE);
  auto* vertices = static_cast<Float3*>(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                                                sizeof(Float3), mesh.positions.size()));
  std::transform(mesh.positions.begin(), mesh.positions.end(), vertices,
                 [&](const Float3& position) { return toFloat3(transformed(transform, position)); });
  auto* indices = static_cast<uint32_t*>(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                                                 3 * sizeof(uint32_t), mesh.indices.size() / 3));
  std::copy(mesh.indices.begin(), mesh.indices.end(), indices);
  auto scene = newScene();
  attach(scene.get(), geometry, 0);
  rtcCommitScene(scene.get());
  return scene;
}

uint32_t wrapped(double texel, int64_t size, Wrap wrap) {
  const auto index = int64_t(texel);
  if (wrap == Wrap::Clamp) return std::clamp<int64_t>(index, 0, size - 1);
  const int64_t period = wrap == Wrap::Mirror ? 2 * size : size;
  const int64_t inPeriod = (index % period + period) % period;
  return inPeriod < size ? inPeriod : period - 1 - inPeriod;
}

double sampleAlpha(const Image& image, const TextureRef& texture, const Vec2& uv) {
  const auto& m = texture.uvTransform;
  const Vec2 at =
      Vec2(m[0] * uv.x + m[2] * uv.y + m[4], m[1] * uv.x + m[3] * uv.y + m[5]) * Vec2(image.width, image.height);
  const auto texel = [&](const Vec2& t) {
    return image.at(wrapped(t.x, image.width, texture.wrapU), wrapped(t.y, image.height, texture.wrapV))[3] / 255.0;
  };
  if (texture.nearest) return texel(glm::floor(at));
  const Vec2 corner = glm::floor(at - 0.5);
  const Vec2 weight = at - 0.5 - corner;
  return glm::mix(glm::mix(texel(corner), texel(corner + Vec2(1, 0)), weight.x),
                  glm::mix(texel(corner + Vec2(0, 1)), texel(corner + Vec2(1, 1)), weight.x), weight.y);
}

bool isSolid(const Scene& scene, const Mesh& mesh, const RTCHit& hit) {
  const Material& material = scene.materials[mesh.material];
  if (material.alphaMode == AlphaMode::Opaque) return true;
  const TextureRef& texture = material.baseColorTexture;
  const auto& uvs = mesh.uvs[texture.uvSet];
  const Vec3 weights(1.0 - hit.u - hit.v, hit.u, hit.v);
  Vec2 uv(0);
  double alpha = 0;
  for (int corner = 0; corner < 3; ++corner) {
    const uint32_t vertex = mesh.indices[3 * size_t{hit.primID} + corner];
    if (!uvs.empty()) uv += weights[corner] * Vec2(uvs[vertex][0], uvs[vertex][1]);
    alpha += weights[corner] * (mesh.colors.empty() ? 1 : mesh.colors[vertex][3]);
  }
  if (texture.image >= 0) alpha *= sampleAlpha(scene.images[texture.image], texture, uv);
  return alpha * material.baseColor[3] >= (material.alphaMode == AlphaMode::Mask ? material.alphaCutoff : 0.5);
}

RTCRay toEmbree(const Ray& ray) {
  const Float3 origin = toFloat3(ray.origin);
  const Float3 direction = toFloat3(ray.direction);
  return {
      origin[0], origin[1], origin[2], float(ray.start), direction[0], direction[1], direction[2], 0, float(ray.end),
      ~0U,       0,         0};
}

}  // namespace

// Embree hands the context back to the filter, and with it the rest of the query.
struct Tracer::Query : RTCIntersectContext {
  Query(const Tracer& tracer, const Ray& ray, bool fromSurface)
      : RTCIntersectContext(), tracer(tracer), ray(ray), fromSurface(fromSurface) {
    rtcInitIntersectContext(this);
    filter = [](const RTCFilterFunctionNArguments* arguments) {
      const auto& query = *static_cast<const Query*>(arguments->context);
      if (!query.accepts(rtcGetHitFromHitN(arguments->hit, arguments->N, 0))) arguments->valid[0] = 0;
    };
  }

  const Mesh& meshOf(const RTCHit& hit) const {
    return tracer.scene_.meshes[tracer.scene_.instances[hit.instID[0]].mesh];
  }

  // A corner of the triangle, and the normal of its front.
  Hit planeOf(const RTCHit& hit) const {
    const Mesh& mesh = meshOf(hit);
    const Mat4& transform = tracer.transforms_[hit.instID[0]];
    const auto corner = [&](size_t i) {
      return transformed(transform, mesh.positions[mesh.indices[3 * size_t{hit.primID} + i]]);
    };
    const Vec3 first = corner(0);
    const Vec3 normal = glm::normalize(glm::cross(corner(1) - first, corner(2) - first));
    return {first, glm::determinant(glm::dmat3(transform)) < 0 ? -normal : normal};
  }

  bool accepts(const RTCHit& hit) const {
    const Mesh& mesh = meshOf(hit);
    const Hit plane = planeOf(hit);
    const double approach = glm::dot(plane.normal, ray.direction);
    if (fromSurface) {
      // The ray starts on its own triangle's plane, and within rounding of the neighbours' planes at an edge.
      constexpr double kRounding = 1e-6;
      const double gap = glm::dot(plane.normal, plane.point - ray.origin) * (approach < 0 ? -1 : 1);
      if (!(gap > kRounding * glm::length(ray.origin))) return false;
    } else if (!(approach < 0 || (approach > 0 && tracer.scene_.materials[mesh.material].doubleSided))) {
      return false;
    }
    return isSolid(tracer.scene_, mesh, hit);
  }

  const Tracer& tracer;
  const Ray& ray;
  bool fromSurface;
};

Tracer::Tracer(const Scene& scene, const Vec3& origin) : scene_(scene), world_(newScene()) {
  std::vector<Handle> shared(scene.meshes.size());
  for (const Instance& instance : scene.instances) {
    const auto id = unsigned(transforms_.size());
    Mat4& transform = transforms_.emplace_back(toMat(instance.transform));
    transform[3] -= glm::dvec4(origin, 0);
    const Mesh& mesh = scene.meshes[instance.mesh];
    if (mesh.topology != Topology::Triangles || mesh.indices.empty()) continue;

    // Embree moves rays into a mesh's space in floats, so that space is centred on one of the mesh's vertices.
    // It cannot invert a transform that flattens, so such an instance gets a transformed copy.
    const Vec3 anchor = toVec(mesh.positions.front());
    const bool flattens = glm::determinant(glm::dmat3(transform)) == 0;
    Handle& centred = shared[instance.mesh];
    if (!centred) centred = newMeshScene(mesh, glm::translate(Mat4(1), -anchor));
    const Handle triangles = flattens ? newMeshScene(mesh, transform) : centred;
    const glm::mat4 placement(flattens ? Mat4(1) : glm::translate(transform, anchor));

    RTCGeometry geometry = rtcNewGeometry(embree(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(geometry, triangles.get());
    rtcSetGeometryTransform(geometry, 0, RTC_FORMAT_FLOAT4X4_COLUMN_MAJOR, glm::value_ptr(placement));
    attach(world_.get(), geometry, id);
  }
  rtcCommitScene(world_.get());
  if (rtcGetDeviceError(embree()) != RTC_ERROR_NONE) throw Error("Embree could not build the scene");
}

std::optional<Hit> Tracer::firstHit(const Ray& ray) const {
  Query query(*this, ray, false);
  RTCRayHit result{.ray = toEmbree(ray), .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
  rtcIntersect1(world_.get(), &query, &result);
  if (result.hit.geomID == RTC_INVALID_GEOMETRY_ID) return std::nullopt;
  const Hit plane = query.planeOf(result.hit);
  const double approach = glm::dot(plane.normal, ray.direction);
  return Hit{ray.origin + ray.direction * (glm::dot(plane.normal, plane.point - ray.origin) / approach),
             approach < 0 ? plane.normal : -plane.normal};
}

bool Tracer::blocked(const Ray& ray) const {
  Query query(*this, ray, true);
  RTCRay result = toEmbree(ray);
  rtcOccluded1(world_.get(), &query, &result);
  return result.tfar < 0;
}

}  // namespace gnomon::testing
