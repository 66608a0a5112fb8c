#include "scene/modules/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <cstring>
#include <stdexcept>

namespace gnomon {

// The decoder allocates whatever the counts after the header ask for.
uint64_t gnomonMeasureDraco(std::string_view packed) {
  draco::DecoderBuffer buffer;
  buffer.Init(packed.data(), packed.size());
  draco::DracoHeader header{};
  const draco::Status status = draco::PointCloudDecoder::DecodeHeader(&buffer, &header);
  if (!status.ok()) throw std::runtime_error(status.error_msg_string());
  const bool mesh = header.encoder_type == draco::TRIANGULAR_MESH;
  if (header.version_major < 2 || (mesh && header.version_major == 2 && header.version_minor < 2)) {
    throw std::runtime_error("its version is older than the 2.2 of glTF");
  }
  draco::GeometryMetadata metadata;
  bool good =
      (header.flags & METADATA_FLAG_MASK) == 0 || draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata);
  uint8_t traversal = 0;
  if (mesh && header.encoder_method == draco::MESH_EDGEBREAKER_ENCODING) good &= buffer.Decode(&traversal);
  uint32_t first = 0;
  uint32_t second = 0;
  good &= mesh ? draco::DecodeVarint(&first, &buffer) && draco::DecodeVarint(&second, &buffer) : buffer.Decode(&first);
  if (!good) throw std::runtime_error("its header is cut short");
  return std::max(first, second);
}

void gnomonDecodeDraco(std::string_view packed, DracoGeometry& geometry) {
  draco::DecoderBuffer buffer;
  buffer.Init(packed.data(), packed.size());
  const auto decoded = draco::Decoder().DecodePointCloudFromBuffer(&buffer);  // This decodes a mesh as a mesh.
  if (!decoded.ok()) throw std::runtime_error(decoded.status().error_msg_string());
  const draco::PointCloud& points = *decoded.value();
  geometry.points = points.num_points();

  if (const auto* mesh = dynamic_cast<const draco::Mesh*>(&points)) {
    geometry.indices.reserve(size_t{mesh->num_faces()} * 3);
    for (draco::FaceIndex face(0); face < mesh->num_faces(); ++face) {
      for (const draco::PointIndex corner : mesh->face(face)) geometry.indices.push_back(corner.value());
    }
  }

  const std::map<draco::DataType, uint16_t> componentTypes{{draco::DT_INT8, 5120},   {draco::DT_UINT8, 5121},
                                                           {draco::DT_INT16, 5122},  {draco::DT_UINT16, 5123},
                                                           {draco::DT_UINT32, 5125}, {draco::DT_FLOAT32, 5126}};
  for (int i = 0; i < points.num_attributes(); ++i) {
    const draco::PointAttribute& source = *points.attribute(i);
    if (!componentTypes.contains(source.data_type())) continue;
    const size_t components = source.num_components();
    const size_t size = components * draco::DataTypeLength(source.data_type());
    std::vector<std::byte> values(geometry.points * size);
    for (uint32_t point = 0; point < geometry.points; ++point) {
      const draco::AttributeValueIndex value = source.mapped_index(draco::PointIndex(point));
      if (value.value() >= source.size()) throw std::runtime_error("an attribute's index is out of range");
      std::memcpy(&values[point * size], source.GetAddress(value), size);
    }
    geometry.attributes[source.unique_id()] = {componentTypes.at(source.data_type()), components, std::move(values)};
  }
}

}  // namespace gnomon
