// Loads a model in the layout that the pipeline expects, stretches it and lights it. Usage: model_io FILE
#include "Example.h"

namespace {

class ModelIO : public Example {
 public:
  explicit ModelIO(const char* path) {
    MTL::VertexDescriptor* layout = MTL::VertexDescriptor::vertexDescriptor();
    describe(layout, AttributePosition, 0, BufferIndexVertices);
    describe(layout, AttributeNormal, sizeof(simd::float3), BufferIndexVertices);
    layout->layouts()->object(BufferIndexVertices)->setStride(2 * sizeof(simd::float3));
    pipeline_ = pipeline(function("lit_vertex").get(), function("lit_fragment").get(), layout);

    // Model I/O fills attributes by name, which a Metal descriptor lacks.
    MDL::VertexDescriptor* named = MTK::ModelIOVertexDescriptorFromMetal(layout);
    named->attributes()->object<MDL::VertexAttribute>(AttributePosition)->setName(MDL::VertexAttributePosition);
    named->attributes()->object<MDL::VertexAttribute>(AttributeNormal)->setName(MDL::VertexAttributeNormal);

    NS::Error* error = nullptr;
    auto allocator = own(MTK::MeshBufferAllocator::alloc()->init(device_.get()));
    asset_ = own(MDL::Asset::alloc()->init(NS::URL::fileURLWithPath(text(path)), named, allocator.get(), false, &error),
                 error);
    meshes_ = own(MTK::Mesh::newMeshes(asset_.get(), device_.get(), nullptr, &error), error);
  }

 private:
  void encode(MTL::CommandBuffer* commands, MTK::View* view) override {
    const MDL::AxisAlignedBoundingBox box = asset_->boundingBox();
    const simd::float3 scale = simd::float3{3, 2, 2} / simd::reduce_max(box.maxBounds - box.minBounds);
    const simd::float4x4 stretch = placed(-scale * (box.minBounds + box.maxBounds) / 2, scale);
    Uniforms uniforms{.viewProjection = viewFrom(simd::float3{0, 0, 1}, 1.25F, aspect(view)),
                      .toLight = simd::float3{-2, 3, 6} / 7,
                      .color = {1, 0.5F, 0.2F}};

    MTL::RenderCommandEncoder* encoder = commands->renderCommandEncoder(view->currentRenderPassDescriptor());
    encoder->setRenderPipelineState(pipeline_.get());
    encoder->setDepthStencilState(depthTest_.get());
    encoder->setFragmentBytes(&uniforms, sizeof uniforms, BufferIndexUniforms);
    for (NS::UInteger i = 0; i < meshes_->count(); ++i) {
      uniforms.modelMatrix = stretch * asset_->object(i)->transform()->matrix();
      // Under a non-uniform scale, only the inverse transpose keeps normals perpendicular to the surface.
      const simd::float4* axes = uniforms.modelMatrix.columns;
      uniforms.normalMatrix = simd::transpose(simd::inverse(simd::float3x3(axes[0].xyz, axes[1].xyz, axes[2].xyz)));
      draw(encoder, meshes_->object<MTK::Mesh>(i), uniforms);
    }
    encoder->endEncoding();
  }

  NS::SharedPtr<MTL::RenderPipelineState> pipeline_;
  NS::SharedPtr<MTL::DepthStencilState> depthTest_ = depthTest();
  NS::SharedPtr<MDL::Asset> asset_;
  NS::SharedPtr<NS::Array> meshes_;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("Usage: model_io FILE\n", stderr);
    return 2;
  }
  ModelIO(argv[1]).run("Model I/O");
}
