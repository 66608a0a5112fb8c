// Prints what the window layer tells it, and clears frames to known colours.
// Usage: window-probe view|on-demand|layer|once|glfw [PIXEL_FORMAT [SAMPLES]]
#include <malloc.h>

#include <MetalKit/MetalKit.hpp>
#include <string_view>

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>

namespace {

MTL::Device* device() {
  static MTL::Device* const device = MTL::CreateSystemDefaultDevice();
  return device;
}

// Red counts the frames in fifths, up to 1.
void clear(MTL::RenderPassDescriptor* pass, CA::MetalDrawable* drawable) {
  static MTL::CommandQueue* const queue = device()->newCommandQueue();
  static int frame = 0;
  std::printf("frame %d %lux%lu\n", frame, drawable->texture()->width(), drawable->texture()->height());
  if (frame % 1000 == 999) std::printf("heap %zu\n", mallinfo2().uordblks);
  pass->colorAttachments()->object(0)->setClearColor({std::fmin(0.2 * frame++, 1), 0.4, 0.8, 0});
  MTL::CommandBuffer* commands = queue->commandBuffer();
  commands->renderCommandEncoder(pass)->endEncoding();
  commands->presentDrawable(drawable);
  commands->commit();
}

struct Delegate : NS::ApplicationDelegate, MTK::ViewDelegate {
  void applicationWillFinishLaunching(NS::Notification*) override { std::puts("will launch"); }
  void applicationDidFinishLaunching(NS::Notification*) override {
    std::puts("did launch");
    dispatch_async(dispatch_get_main_queue(), ^{
      std::puts("main queue");
    });
  }
  void applicationWillTerminate(NS::Notification*) override { std::puts("will terminate"); }
  bool applicationShouldTerminateAfterLastWindowClosed(NS::Application*) override { return true; }
  void drawableSizeWillChange(MTK::View*, CGSize size) override {
    std::printf("size %gx%g\n", size.width, size.height);
  }
  void drawInMTKView(MTK::View* view) override { clear(view->currentRenderPassDescriptor(), view->currentDrawable()); }
};

NS::Event* print(NS::Event* event) {
  const bool key = event->type() == NS::EventTypeKeyDown || event->type() == NS::EventTypeKeyUp;
  if (key) {
    std::printf("event %lu key %u '%s' flags %lx\n", event->type(), event->keyCode(), event->characters()->utf8String(),
                event->modifierFlags());
  } else {
    std::printf("event %lu at %g,%g by %g,%g\n", event->type(), event->locationInWindow().x,
                event->locationInWindow().y, event->deltaX(), event->deltaY());
  }
  return event;
}

void addMenus(NS::Application* application) {
  const SEL say = NS::MenuItem::registerActionCallback("say", [](void*, SEL, const NS::Object* sender) {
    std::printf("menu %s\n", static_cast<const NS::MenuItem*>(sender)->title()->utf8String());
  });
  const SEL close = NS::MenuItem::registerActionCallback("close", [](void*, SEL, const NS::Object*) {
    NS::Application::sharedApplication()->windows()->object<NS::Window>(0)->close();
  });
  NS::Menu* menu = NS::Menu::alloc()->init(MTLSTR("File"))->autorelease();
  menu->addItem(MTLSTR("Save"), say, MTLSTR("s"));
  menu->addItem(MTLSTR("Save As"), say, MTLSTR("S"));
  menu->addItem(MTLSTR("Close"), close, MTLSTR("w"));
  application->setMainMenu(NS::Menu::alloc()->init()->autorelease());
  application->mainMenu()->addItem(MTLSTR("File"), nullptr, nullptr)->setSubmenu(menu);
}

void drawWhile(CA::MetalLayer* layer, const std::function<bool()>& condition) {
  layer->setDevice(device());
  while (condition()) {
    const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
    CA::MetalDrawable* drawable = layer->nextDrawable();
    drawable->addPresentedHandler(^(MTL::Drawable* shown) {
      std::printf("presented %lu\n", shown->drawableID());
    });
    MTL::RenderPassDescriptor* pass = MTL::RenderPassDescriptor::renderPassDescriptor();
    pass->colorAttachments()->object(0)->setTexture(drawable->texture());
    pass->colorAttachments()->object(0)->setLoadAction(MTL::LoadActionClear);
    clear(pass, drawable);
  }
}

int drawToLayer(bool once) {
  CA::MetalLayer* layer = CA::MetalLayer::layer();
  layer->setDrawableSize(once ? CGSize{2000, 2000} : CGSize{30, 20});
  drawWhile(layer, [&, frames = 0]() mutable { return !once || frames++ == 0; });
  return 0;
}

// As ported programs do, it sets no size, and closes its display with the layer still attached.
int drawToOwnWindow() {
  glfwInit();
  glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
  GLFWwindow* window = glfwCreateWindow(120, 80, "", nullptr, nullptr);
  CA::MetalLayer* layer = CA::MetalLayer::layer();
  layer->attachToX11Window(glfwGetX11Display(), glfwGetX11Window(window));
  drawWhile(layer, [&] {
    glfwPollEvents();
    return !glfwWindowShouldClose(window);
  });
  glfwTerminate();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const auto pool = NS::TransferPtr(NS::AutoreleasePool::alloc()->init());
  const std::string_view mode = argc > 1 ? argv[1] : "view";
  const auto format = argc > 2 ? MTL::PixelFormat(std::stoi(argv[2])) : MTL::PixelFormatBGRA8Unorm;
  if (mode == "layer" || mode == "once") return drawToLayer(mode == "once");
  if (mode == "glfw") return drawToOwnWindow();

  Delegate delegate;
  MTK::View* view = MTK::View::alloc()->init(CGRectMake(0, 0, 10, 10), device())->autorelease();
  view->setColorPixelFormat(format);
  view->setSampleCount(argc > 3 ? std::stoi(argv[3]) : 1);
  view->setDepthStencilPixelFormat(MTL::PixelFormatDepth32Float_Stencil8);
  view->setEnableSetNeedsDisplay(mode == "on-demand");
  view->setDelegate(&delegate);
  NS::Window* window = NS::Window::alloc()
                           ->init(CGRectMake(0, 0, 200, 100), NS::WindowStyleMaskTitled | NS::WindowStyleMaskResizable,
                                  NS::BackingStoreBuffered, false)
                           ->autorelease();
  window->setContentView(view);
  window->setTitle(MTLSTR("Probe"));
  window->makeKeyAndOrderFront(nullptr);

  NS::Application* application = NS::Application::sharedApplication();
  NS::Event::addLocalMonitorForEventsMatchingMask(NS::EventMaskAny, print);
  addMenus(application);
  application->setDelegate(&delegate);
  application->run();
}
