// The methods of textures. Their overloads are told apart by the names of their parameters.
#include <llvm/ADT/STLExtras.h>

#include <bit>

#include "msl/lower/intrinsics.h"

namespace gnomon::msl {
namespace {

using namespace spv;
using metallib::Scalar;

struct Shape {
  Dim dim;
  uint8_t sizeCount;
  bool isArray = false;
  bool isMultisample = false;
  Capability sampled = CapabilityShader;
  Capability storage = CapabilityShader;
};

// In the order of metallib::TextureType.
constexpr Shape kShapes[] = {
    {Dim1D, 1, false, false, CapabilitySampled1D, CapabilityImage1D},
    {Dim1D, 1, true, false, CapabilitySampled1D, CapabilityImage1D},
    {Dim2D, 2},
    {Dim2D, 2, true},
    {Dim2D, 2, false, true},
    {Dim2D, 2, true, true},
    {DimCube, 2},
    {DimCube, 2, true, false, CapabilitySampledCubeArray, CapabilityImageCubeArray},
    {Dim3D, 3},
    {DimBuffer, 1, false, false, CapabilitySampledBuffer, CapabilityImageBuffer},
};

enum HeapBinding : uint32_t { kSampledImages, kStorageImages, kSamplers };

// Optional operands, which must come in the order of their bits.
class ImageOperands {
 public:
  void add(ImageOperandsMask bit, std::initializer_list<Id> values) { values_[bit] = values; }
  bool has(ImageOperandsMask bit) const { return values_.contains(bit); }
  spirv::Operands after(spirv::Operands operands) const {
    uint32_t mask = 0;
    for (const auto& [bit, values] : values_) mask |= bit;
    if (mask) operands.emplace_back(mask);
    for (const auto& [bit, values] : values_) operands.append(values.begin(), values.end());
    return operands;
  }

 private:
  std::map<uint32_t, llvm::SmallVector<Id, 2>> values_;
};

// One call, on one of the textures that its handle may hold.
class TextureCall {
 public:
  TextureCall(Interface& interface, const IntrinsicCall& call, const Target& target)
      : interface_(interface),
        b_(interface.memory().builder()),
        call_(call),
        target_(target),
        image_(call.arguments[0].layout->image),
        shape_(kShapes[static_cast<int>(image_.shape)]) {
    const bool isSigned = image_.texel == Scalar::Int || image_.texel == Scalar::Short;
    texel_ = {image_.texel >= Scalar::Half ? Type::Float : isSigned ? Type::Signed : Type::Int, 32, 4};
  }

  Id run() {
    const llvm::StringRef name = call_.name;
    if (name == "read") return shape_.dim == DimCube && !image_.isStorage() ? readCube() : read();
    if (name == "write") return write();
    if (name == "fence") return fence();
    if (name.starts_with("__msl_atomic_")) return atomic();
    if (name.starts_with("get_") || name == "is_null_texture") return query();
    const Handle& sampler = call_.arguments[1].value.handle;
    return interface_.memory().dispatch(sampler, [&](const Target& chosen) { return sample(sampler, chosen); });
  }

 private:
  Id imageType(ImageFormat format = ImageFormatUnknown) {
    const Id type = b_.declare(OpTypeImage, {},
                               {b_.type(texel_.scalar()), shape_.dim, image_.isDepth, shape_.isArray,
                                shape_.isMultisample, image_.isStorage() ? 2U : 1U, format});
    b_.require(type, image_.isStorage() ? shape_.storage : shape_.sampled);
    return type;
  }

  Resource& resourceOf(const Target& target, HeapBinding heap) {
    return target.root->kind == Root::Address ? interface_.heap(heap) : static_cast<Resource&>(*target.root);
  }

  Id pointerTo(const Handle& handle, const Target& target, HeapBinding heap, Id type) {
    const Id index =
        target.root->kind == Root::Address ? b_.convert(handle.address, false, kUint) : handle.offset.bytes(b_);
    const bool isTexelBuffer = shape_.dim == DimBuffer;
    if (isTexelBuffer && target.root->kind == Root::Address)
      throw LoweringError("Gnomon does not support texture buffers in argument buffers yet");
    const Capability sampled = isTexelBuffer ? CapabilityUniformTexelBufferArrayNonUniformIndexing
                                             : CapabilitySampledImageArrayNonUniformIndexing;
    const Capability storage = isTexelBuffer ? CapabilityStorageTexelBufferArrayNonUniformIndexing
                                             : CapabilityStorageImageArrayNonUniformIndexing;
    Resource& resource = resourceOf(target, heap);
    isNonUniform_ |= resource.isArray() && !b_.scalarOf(index);
    return resource.pointer(b_, type, index, heap == kStorageImages ? storage : sampled);
  }

  Id marked(Id id) {
    if (!isNonUniform_) return id;
    b_.decorate(id, DecorationNonUniform);
    b_.require(id, CapabilityShaderNonUniform);
    return id;
  }

  HeapBinding imageHeap() const { return image_.isStorage() ? kStorageImages : kSampledImages; }
  Id imagePointer(Id type) { return pointerTo(call_.arguments[0].value.handle, target_, imageHeap(), type); }
  Id loadImage() { return marked(b_.emit(OpLoad, Effect::Read, imageType(), {imagePointer(imageType())})); }

  Id combine(const Handle& sampler, const Target& chosen) {
    const Id type = b_.declare(OpTypeSampler, {}, {});
    const Id loaded = marked(b_.emit(OpLoad, Effect::Read, type, {pointerTo(sampler, chosen, kSamplers, type)}));
    const Id image = loadImage();
    return marked(
        b_.emit(OpSampledImage, Effect::Read, b_.declare(OpTypeSampledImage, {}, {imageType()}), {image, loaded}));
  }

  Id words(Id value) { return b_.convert(value, false, kUint.withCount(b_.typeOf(value).count)); }
  Id floats(Id value, bool isSigned = false) {
    return b_.convert(value, isSigned, kFloat.withCount(b_.typeOf(value).count));
  }
  Id real(float value) { return b_.constant(kFloat, std::bit_cast<uint32_t>(value)); }
  Id level() { return call_.find("lod") ? words(call_.find("lod")) : b_.word(0); }
  bool hasLevels() const { return !image_.isStorage() && !shape_.isMultisample && shape_.dim != DimBuffer; }

  Id append(Id vector, Id scalar) {
    auto components = b_.components(vector);
    components.push_back(scalar);
    return b_.compose(components);
  }

  Id size(Id lod) {
    const Type type = kUint.withCount(shape_.sizeCount + shape_.isArray);
    if (hasLevels()) return b_.emit(OpImageQuerySizeLod, Effect::Read, type, {loadImage(), lod});
    return b_.emit(OpImageQuerySize, Effect::Read, type, {loadImage()});
  }
  Id extent(Id lod) {
    return floats(b_.shuffle(size(lod), llvm::ArrayRef<uint8_t>({0, 1, 2}).take_front(shape_.sizeCount)));
  }

  Id toResult(Id texel) {
    const Type type = call_.result->type;
    return b_.convert(type.count == 1 ? b_.extract(texel, 0) : texel, false, type);
  }

  Id query() {
    const llvm::StringRef name = call_.name;
    if (name == "is_null_texture") {
      if (target_.root->kind == Root::Address) return interface_.memory().isNull(call_.arguments[0].value.handle);
      return b_.compare(OpIEqual, b_.extract(size(b_.word(0)), 0), b_.word(0));
    }
    if (name == "get_num_samples") return b_.emit(OpImageQuerySamples, Effect::Read, kUint, {loadImage()});
    if (name == "get_num_mip_levels")
      return hasLevels() ? b_.emit(OpImageQueryLevels, Effect::Read, kUint, {loadImage()}) : b_.word(1);
    if (name == "get_array_size") return b_.extract(size(b_.word(0)), shape_.sizeCount);
    const Id length = b_.extract(size(level()), name == "get_width" ? 0 : name == "get_height" ? 1 : 2);
    return hasLevels() ? length
                       : b_.glsl(GLSLstd450UMax, kUint,
                                 {b_.binary(OpShiftRightLogical, length, level()),
                                  b_.glsl(GLSLstd450UMin, kUint, {length, b_.word(1)})});
  }

  Id texelCoordinates() {
    Id layer = call_.find("array") ? words(call_.find("array")) : Id{};
    if (const Id face = call_.find("face")) {
      layer = layer ? b_.binary(OpIAdd, b_.binary(OpIMul, layer, b_.word(6)), words(face)) : words(face);
    }
    if (image_.isStorage() && b_.scalarOf(level()) != 0) {
      throw LoweringError("the level of a writable texture must be 0, as on Macs with Intel or AMD graphics");
    }
    const Id coordinates = words(call_.find("coord"));
    return layer ? append(coordinates, layer) : coordinates;
  }

  Id read() {
    ImageOperands options;
    if (hasLevels()) options.add(ImageOperandsLodMask, {level()});
    if (shape_.isMultisample) options.add(ImageOperandsSampleMask, {words(call_.find("sample"))});
    const Id coordinates = texelCoordinates();
    const Id texel = b_.emit(image_.isStorage() ? OpImageRead : OpImageFetch, Effect::Read, texel_,
                             options.after({loadImage(), coordinates}));
    if (image_.isStorage()) b_.require(texel, CapabilityStorageImageReadWithoutFormat);
    return toResult(texel);
  }

  // Vulkan cannot fetch from a cube, so this samples the centre of the texel.
  Id readCube() {
    const Id corner = b_.binary(OpFAdd, floats(call_.find("coord")), b_.splat(real(0.5F), 2));
    const Id share = b_.binary(OpFDiv, corner, extent(level()));
    const Id point = b_.binary(OpFSub, b_.binary(OpFAdd, share, share), b_.splat(real(1), 2));
    const Id s = b_.extract(point, 0);
    const Id t = b_.extract(point, 1);
    const auto minus = [&](Id value) { return b_.op(OpFNegate, kFloat, {value}); };
    const Id faces[][3] = {{real(1), minus(t), minus(s)}, {real(-1), minus(t), s}, {s, real(1), t},
                           {s, real(-1), minus(t)},       {s, minus(t), real(1)},  {minus(s), minus(t), real(-1)}};
    Id direction = b_.compose(faces[0]);
    for (uint32_t face = 1; face < 6; ++face) {
      direction =
          b_.select(b_.compare(OpIEqual, words(call_.find("face")), b_.word(face)), b_.compose(faces[face]), direction);
    }
    if (shape_.isArray) direction = append(direction, floats(call_.find("array")));
    constexpr uint64_t kNearestLevel = 1 << 8;
    const Handle sampler = interface_.constexprSampler(kNearestLevel);
    const Id lod = floats(level());
    return toResult(b_.emit(OpImageSampleExplicitLod, Effect::Read, texel_,
                            {combine(sampler, sampler.targets[0]), direction, ImageOperandsLodMask, lod}));
  }

  Id write() {
    const Id color = b_.convert(call_.find("color"), texel_.kind == Type::Signed, texel_);
    const Id coordinates = texelCoordinates();
    resourceOf(target_, kStorageImages).isWritten = true;
    b_.require({}, CapabilityStorageImageWriteWithoutFormat);
    return b_.emit(OpImageWrite, Effect::Write, Id{}, {loadImage(), coordinates, color});
  }

  Id fence() {
    interface_.makeCoherent();
    const Id semantics = b_.word(MemorySemanticsAcquireReleaseMask | MemorySemanticsImageMemoryMask);
    return b_.emit(OpMemoryBarrier, Effect::Write, Id{}, {b_.word(ScopeDevice), semantics});
  }

  Id atomic() {
    const Type type = texel_.scalar();
    if (type.kind == Type::Float) throw LoweringError("atomic operations need a texture of int or uint");
    Layout operand = Layout::number(kUint);
    operand.isSigned = type.kind == Type::Signed;
    const Op op = atomicOperation(call_.name.drop_front(6), operand);
    resourceOf(target_, kStorageImages).isWritten = true;
    const Id image = imagePointer(imageType(operand.isSigned ? ImageFormatR32i : ImageFormatR32ui));
    const Id pointer =
        marked(b_.emit(OpImageTexelPointer, Effect::Read, b_.pointerType(StorageClassImage, b_.type(type)),
                       {image, texelCoordinates(), b_.word(0)}));
    spirv::Operands operands{pointer, b_.word(ScopeDevice), b_.word(0)};
    if (op == OpAtomicCompareExchange) operands.emplace_back(b_.word(0));
    for (const char* name : {"value", "expected"}) {
      if (const Id value = call_.find(name)) operands.emplace_back(b_.bitcast(value, type));
    }
    if (op == OpAtomicStore) return b_.emit(op, Effect::Write, Id{}, operands);
    return b_.bitcast(b_.emit(op, Effect::Write, type, operands), kUint);
  }

  // Vulkan's unnormalised samplers rule out arrays, offsets, gathers and comparisons, and Metal's do not.
  Id normalised(Id coordinates, const metallib::SamplerState& state) {
    // Without the nudge, rounding could take a whole coordinate into the texel before it.
    const bool isNearest = state.magFilter == 0 || call_.name.starts_with("gather");
    if (isNearest) coordinates = b_.binary(OpFAdd, coordinates, b_.splat(real(1.0F / 512), shape_.sizeCount));
    return b_.binary(OpFDiv, coordinates, extent(b_.word(0)));
  }

  ImageOperands levelOptions(bool usesPixels) {
    ImageOperands options;
    const bool hasDerivatives = interface_.stage() == metallib::Stage::Fragment && shape_.dim != Dim1D && !usesPixels;
    const Id bias = call_.find("bias_option");
    const Id least = call_.find("clamp_option");
    if (const Id perX = call_.find("gradient_option")) {
      options.add(ImageOperandsGradMask, {perX, call_.find("gradient_option", 1)});
    } else if (const Id lod = call_.find("level_option"); lod || !hasDerivatives) {
      const Id chosen = lod ? lod : bias ? bias : real(0);
      options.add(ImageOperandsLodMask, {least ? b_.glsl(GLSLstd450FMax, kFloat, {chosen, least}) : chosen});
      return options;
    } else if (bias) {
      options.add(ImageOperandsBiasMask, {bias});
    }
    if (least) {
      options.add(ImageOperandsMinLodMask, {least});
      b_.require({}, CapabilityMinLod);
    }
    return options;
  }

  // Returns the coordinates, which take the offset where an operand cannot.
  Id addOffset(ImageOperands& options, Id coordinates, bool gathers) {
    const Id offset = call_.find("offset");
    if (!offset || offset == b_.constant(b_.typeOf(offset), 0)) return coordinates;
    const Type type{Type::Signed, 32, shape_.sizeCount};
    if (b_.constantOf(offset)) {
      options.add(ImageOperandsConstOffsetMask, {b_.bitcast(offset, type)});
      return coordinates;
    }
    const Id lod = !gathers && call_.find("level_option") ? words(call_.find("level_option")) : b_.word(0);
    return b_.binary(OpFAdd, coordinates, b_.binary(OpFDiv, floats(offset, true), extent(lod)));
  }

  Id gather(llvm::function_ref<Id(Op, Id)> emit) {
    if (const Id reference = call_.find("compare_value")) return emit(OpImageDrefGather, reference);
    const Id component = call_.find("channel") ? call_.find("channel") : b_.word(0);
    if (b_.scalarOf(component)) return emit(OpImageGather, component);
    Id texels = emit(OpImageGather, b_.word(0));
    for (uint32_t other = 1; other < 4; ++other) {
      texels = b_.select(b_.compare(OpIEqual, component, b_.word(other)), emit(OpImageGather, b_.word(other)), texels);
    }
    return texels;
  }

  Id sample(const Handle& sampler, const Target& chosen) {
    const auto& state = resourceOf(chosen, kSamplers).state;
    const bool usesPixels = state && !state->normalizedCoordinates && shape_.dim != DimCube;
    Id coordinates = usesPixels ? normalised(call_.find("coord"), *state) : call_.find("coord");
    if (call_.name.starts_with("calculate_")) {
      if (interface_.stage() != metallib::Stage::Fragment)
        throw LoweringError("'" + call_.name.str() + "' can only be used in a fragment function");
      const Id levels =
          b_.emit(OpImageQueryLod, Effect::Read, kFloat.withCount(2), {combine(sampler, chosen), coordinates});
      // The broadcast keeps NVIDIA's driver from moving the query into a branch, where it has no derivatives.
      return b_.op(OpGroupNonUniformQuadBroadcast, kFloat,
                   {b_.word(ScopeSubgroup), b_.extract(levels, call_.name == "calculate_unclamped_lod"), b_.word(0)});
    }
    const bool gathers = call_.name.starts_with("gather");
    ImageOperands options = gathers ? ImageOperands() : levelOptions(usesPixels);
    coordinates = addOffset(options, coordinates, gathers);
    if (shape_.isArray) coordinates = append(coordinates, floats(call_.find("array")));

    Type result = texel_;
    const auto emit = [&](Op op, Id extra) {
      spirv::Operands operands{combine(sampler, chosen), coordinates};
      if (extra) operands.emplace_back(extra);
      return b_.emit(op, Effect::Read, result, options.after(operands));
    };
    if (gathers) return toResult(gather(emit));
    const bool isExplicit = options.has(ImageOperandsLodMask) || options.has(ImageOperandsGradMask);
    const Id reference = call_.find("compare_value");
    if (!reference) return toResult(emit(isExplicit ? OpImageSampleExplicitLod : OpImageSampleImplicitLod, {}));
    result = kFloat;
    return toResult(emit(isExplicit ? OpImageSampleDrefExplicitLod : OpImageSampleDrefImplicitLod, reference));
  }

  Interface& interface_;
  Builder& b_;
  const IntrinsicCall& call_;
  const Target& target_;
  const ImageType& image_;
  const Shape& shape_;
  Type texel_;
  bool isNonUniform_ = false;
};

}  // namespace

Id callTextureMethod(Interface& interface, const IntrinsicCall& call) {
  Memory& memory = interface.memory();
  Builder& b = memory.builder();
  const Handle& texture = call.arguments[0].value.handle;
  const Id result =
      memory.dispatch(texture, [&](const Target& target) { return TextureCall(interface, call, target).run(); });
  if (call.name == "is_null_texture") {
    if (!result) return b.constant(kBool, 1);
    return texture.mayBe(Root::Null) ? b.binary(OpLogicalOr, result, memory.isNull(texture)) : result;
  }
  return result || !call.result ? result : b.constant(call.result->type, 0);
}

}  // namespace gnomon::msl
