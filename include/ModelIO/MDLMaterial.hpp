#pragma once

#include <simd/simd.h>

#include <Foundation/Foundation.hpp>

namespace MDL {

// Eight bits a channel, with one channel or four. Rows run from top to bottom.
class Texture : public NS::Allocating<Texture> {
 public:
  Texture* init(std::vector<uint8_t> texels, simd::int2 dimensions, NS::UInteger channelCount);

  simd::int2 dimensions() const { return dimensions_; }
  NS::UInteger channelCount() const { return channelCount_; }
  NS::Integer rowStride() const { return dimensions_.x * static_cast<NS::Integer>(channelCount_); }
  const uint8_t* texelDataWithTopLeftOrigin() const { return texels_.data(); }

 private:
  std::vector<uint8_t> texels_;
  simd::int2 dimensions_{};
  NS::UInteger channelCount_ = 0;
};

class TextureSampler : public NS::Allocating<TextureSampler> {
  GNOMON_OBJECT_PROPERTY(Texture, texture, setTexture);
};

enum MaterialSemantic : NS::UInteger {
  MaterialSemanticBaseColor = 0,
  MaterialSemanticSubsurface,
  MaterialSemanticMetallic,
  MaterialSemanticSpecular,
  MaterialSemanticSpecularExponent,
  MaterialSemanticSpecularTint,
  MaterialSemanticRoughness,
  MaterialSemanticAnisotropic,
  MaterialSemanticAnisotropicRotation,
  MaterialSemanticSheen,
  MaterialSemanticSheenTint,
  MaterialSemanticClearcoat,
  MaterialSemanticClearcoatGloss,
  MaterialSemanticEmission,
  MaterialSemanticBump,
  MaterialSemanticOpacity,
  MaterialSemanticInterfaceIndexOfRefraction,
  MaterialSemanticMaterialIndexOfRefraction,
  MaterialSemanticObjectSpaceNormal,
  MaterialSemanticTangentSpaceNormal,
  MaterialSemanticDisplacement,
  MaterialSemanticDisplacementScale,
  MaterialSemanticAmbientOcclusion,
  MaterialSemanticAmbientOcclusionScale,
  MaterialSemanticNone = 0x8000,
  MaterialSemanticUserDefined = 0x8001,
};

enum MaterialPropertyType : NS::UInteger {
  MaterialPropertyTypeNone = 0,
  MaterialPropertyTypeString,
  MaterialPropertyTypeURL,
  MaterialPropertyTypeTexture,
  MaterialPropertyTypeColor,
  MaterialPropertyTypeFloat,
  MaterialPropertyTypeFloat2,
  MaterialPropertyTypeFloat3,
  MaterialPropertyTypeFloat4,
};

// A texture property has a value too, which multiplies the texture.
class MaterialProperty : public NS::Allocating<MaterialProperty> {
  GNOMON_OBJECT_PROPERTY(NS::String, name, setName);
  GNOMON_PROPERTY(MaterialSemantic, semantic, setSemantic, MaterialSemanticNone);
  GNOMON_PROPERTY(MaterialPropertyType, type, setType, MaterialPropertyTypeNone);
  GNOMON_OBJECT_PROPERTY(TextureSampler, textureSamplerValue, setTextureSamplerValue);
  GNOMON_PROPERTY(simd::float4, float4Value, setFloat4Value, {});
  float floatValue() const { return float4Value().x; }
  simd::float2 float2Value() const { return float4Value().xy; }
  simd::float3 float3Value() const { return float4Value().xyz; }
};

enum MaterialFace : NS::UInteger { MaterialFaceFront = 0, MaterialFaceBack, MaterialFaceDoubleSided };

class Material : public NS::Allocating<Material> {
 public:
  // Replaces one of the same name.
  void setProperty(const MaterialProperty* property);
  MaterialProperty* propertyNamed(const NS::String* name) const;
  MaterialProperty* propertyWithSemantic(MaterialSemantic semantic) const;
  NS::UInteger count() const { return properties_.size(); }
  MaterialProperty* object(NS::UInteger index) const { return index < count() ? properties_[index].get() : nullptr; }

  GNOMON_OBJECT_PROPERTY(NS::String, name, setName);
  GNOMON_PROPERTY(MaterialFace, materialFace, setMaterialFace, MaterialFaceFront);

 private:
  std::vector<NS::SharedPtr<MaterialProperty>> properties_;
};

}  // namespace MDL
