// Shadow mapping in two passes: depth as the light sees it, then a comparison with that depth for each fragment.
#include "Example.h"

namespace {

constexpr NS::UInteger kMapSize = 1024;

class Shadows : public Example {
 public:
  Shadows() {
    auto allocator = own(MTK::MeshBufferAllocator::alloc()->init(device_.get()));
    ball_ = upload(MDL::Mesh::newEllipsoid(simd::float3{1, 1, 1}, 96, 48, MDL::GeometryTypeTriangles, false, false,
                                           allocator.get()));
    ground_ =
        upload(MDL::Mesh::newPlane(simd::float2{8, 6}, simd::uint2{1, 1}, MDL::GeometryTypeTriangles, allocator.get()));

    MTL::VertexDescriptor* layout = MTK::MetalVertexDescriptorFromModelIO(ball_->vertexDescriptor());
    depthOnly_ = pipeline(function("shadow_vertex").get(), nullptr, layout);
    shaded_ = pipeline(function("lit_vertex").get(), function("shadowed_fragment").get(), layout);

    auto* map = MTL::TextureDescriptor::texture2DDescriptor(kDepthFormat, kMapSize, kMapSize, false);
    map->setUsage(MTL::TextureUsageRenderTarget | MTL::TextureUsageShaderRead);
    map->setStorageMode(MTL::StorageModePrivate);
    shadowMap_ = own(device_->newTexture(map));
  }

 private:
  void encode(MTL::CommandBuffer* commands, MTK::View* view) override {
    const float turn = 0.01F * frame_++;
    const simd::float3 toLight{-0.6F * std::cos(turn), 0.8F, 0.6F * std::sin(turn)};
    const Uniforms ground{.modelMatrix = matrix_identity_float4x4,
                          .viewProjection = viewFrom(simd::float3{0, 0.6F, 0.8F}, 2.5F, aspect(view)),
                          .lightViewProjection = viewFrom(toLight, 3),
                          .normalMatrix = matrix_identity_float3x3,
                          .toLight = toLight,
                          .color = {0.8F, 0.8F, 0.8F}};
    Uniforms ball = ground;
    ball.modelMatrix = placed(simd::float3{0, 1.5F, 0}, 1);
    ball.color = {0.9F, 0.2F, 0.1F};

    MTL::RenderPassDescriptor* shadowPass = MTL::RenderPassDescriptor::renderPassDescriptor();
    shadowPass->depthAttachment()->setTexture(shadowMap_.get());
    shadowPass->depthAttachment()->setLoadAction(MTL::LoadActionClear);
    shadowPass->depthAttachment()->setStoreAction(MTL::StoreActionStore);  // The next pass reads it.
    MTL::RenderCommandEncoder* encoder = commands->renderCommandEncoder(shadowPass);
    encoder->setRenderPipelineState(depthOnly_.get());
    encoder->setDepthStencilState(depthTest_.get());
    // The filter reaches two texels along each axis, over which a surface must not shadow itself.
    encoder->setDepthBias(64, 5, 0.01F);
    draw(encoder, ball_.get(), ball);
    draw(encoder, ground_.get(), ground);
    encoder->endEncoding();

    encoder = commands->renderCommandEncoder(view->currentRenderPassDescriptor());
    encoder->setRenderPipelineState(shaded_.get());
    encoder->setDepthStencilState(depthTest_.get());
    encoder->setFrontFacingWinding(MTL::WindingCounterClockwise);
    encoder->setCullMode(MTL::CullModeBack);
    encoder->setFragmentTexture(shadowMap_.get(), TextureIndexShadowMap);
    encoder->setFragmentBytes(&ball, sizeof ball, BufferIndexUniforms);
    draw(encoder, ball_.get(), ball);
    encoder->setFragmentBytes(&ground, sizeof ground, BufferIndexUniforms);
    draw(encoder, ground_.get(), ground);
    encoder->endEncoding();
  }

  NS::SharedPtr<MTK::Mesh> upload(MDL::Mesh* shape) {
    NS::Error* error = nullptr;
    return own(MTK::Mesh::alloc()->init(own(shape).get(), device_.get(), &error), error);
  }

  NS::SharedPtr<MTK::Mesh> ball_, ground_;
  NS::SharedPtr<MTL::RenderPipelineState> depthOnly_, shaded_;
  NS::SharedPtr<MTL::DepthStencilState> depthTest_ = depthTest();
  NS::SharedPtr<MTL::Texture> shadowMap_;
  int frame_ = 0;
};

}  // namespace

int main() { Shadows().run("Shadows"); }
