// One triangle twice: from an interleaved buffer on the left, and from a buffer for each attribute on the right.
#include <cstddef>

#include "Example.h"

namespace {

// A float3 takes 16 bytes, so offsets and strides come from offsetof and sizeof, never from counting floats.
struct Vertex {
  simd::float3 position;
  simd::float3 color;
};

constexpr Vertex kVertices[] = {{{-1, -1, 0}, {1, 0, 0}}, {{1, -1, 0}, {0, 1, 0}}, {{0, 1, 0}, {0, 0, 1}}};
constexpr float kPositions[][3] = {{-1, -1, 0}, {1, -1, 0}, {0, 1, 0}};
constexpr float kColors[][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

class VertexLayouts : public Example {
 public:
  VertexLayouts() {
    auto vertex = function("colored_vertex"), fragment = function("colored_fragment");

    MTL::VertexDescriptor* layout = MTL::VertexDescriptor::vertexDescriptor();
    describe(layout, AttributePosition, offsetof(Vertex, position), BufferIndexVertices);
    describe(layout, AttributeColor, offsetof(Vertex, color), BufferIndexVertices);
    layout->layouts()->object(BufferIndexVertices)->setStride(sizeof(Vertex));
    interleaved_ = pipeline(vertex.get(), fragment.get(), layout);

    layout->reset();
    describe(layout, AttributePosition, 0, BufferIndexVertices);
    describe(layout, AttributeColor, 0, BufferIndexColors);
    layout->layouts()->object(BufferIndexVertices)->setStride(sizeof kPositions[0]);
    layout->layouts()->object(BufferIndexColors)->setStride(sizeof kColors[0]);
    planar_ = pipeline(vertex.get(), fragment.get(), layout);
  }

 private:
  void encode(MTL::CommandBuffer* commands, MTK::View* view) override {
    const double half = view->drawableSize().width / 2, height = view->drawableSize().height;
    MTL::RenderCommandEncoder* encoder = commands->renderCommandEncoder(view->currentRenderPassDescriptor());

    encoder->setViewport({0, 0, half, height, 0, 1});
    encoder->setRenderPipelineState(interleaved_.get());
    encoder->setVertexBuffer(vertices_.get(), 0, BufferIndexVertices);
    encoder->drawPrimitives(MTL::PrimitiveTypeTriangle, NS::UInteger{0}, 3);

    encoder->setViewport({half, 0, half, height, 0, 1});
    encoder->setRenderPipelineState(planar_.get());
    encoder->setVertexBuffer(positions_.get(), 0, BufferIndexVertices);
    encoder->setVertexBuffer(colors_.get(), 0, BufferIndexColors);
    encoder->drawPrimitives(MTL::PrimitiveTypeTriangle, NS::UInteger{0}, 3);

    encoder->endEncoding();
  }

  NS::SharedPtr<MTL::Buffer> buffer(const void* bytes, size_t length) {
    return own(device_->newBuffer(bytes, length, MTL::ResourceStorageModeShared));
  }

  NS::SharedPtr<MTL::Buffer> vertices_ = buffer(kVertices, sizeof kVertices);
  NS::SharedPtr<MTL::Buffer> positions_ = buffer(kPositions, sizeof kPositions);
  NS::SharedPtr<MTL::Buffer> colors_ = buffer(kColors, sizeof kColors);
  NS::SharedPtr<MTL::RenderPipelineState> interleaved_, planar_;
};

}  // namespace

int main() { VertexLayouts().run("Vertex layouts"); }
