// A Vulkan swapchain that textures are blitted to.
#include <algorithm>

#include "metal/device.h"
#include "metal/presentation.h"
#include "metal/texture.h"

// Xlib's two types, without its macros.
using Display = void;
using Window = unsigned long;
using VisualID = unsigned long;
#include <vulkan/vulkan_xlib.h>

namespace gnomon::metal {
namespace {

bool isSrgb(VkFormat format) { return format == VK_FORMAT_B8G8R8A8_SRGB || format == VK_FORMAT_R8G8B8A8_SRGB; }

OwnedSemaphore createSemaphore(VkDevice device) {
  const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
  OwnedSemaphore semaphore;
  GNOMON_VK(vkCreateSemaphore, device, &info, nullptr, semaphore.receive(device));
  return semaphore;
}

class SwapchainPresenter final : public Presenter {
 public:
  SwapchainPresenter(Context& context, const X11Window& window) : context_(context), adapter_(context.adapter) {
    if (!adapter_.canPresent()) fail(Rule::Unsupported, "showing a window");
    const VkXlibSurfaceCreateInfoKHR info{VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, nullptr, 0, window.display,
                                          window.window};
    VkSurfaceKHR surface = nullptr;
    GNOMON_VK(vkCreateXlibSurfaceKHR, adapter_.instance, &info, nullptr, &surface);
    surface_.reset(surface,
                   [instance = adapter_.instance](VkSurfaceKHR own) { vkDestroySurfaceKHR(instance, own, nullptr); });
    VkBool32 supported = VK_FALSE;
    GNOMON_VK(vkGetPhysicalDeviceSurfaceSupportKHR, adapter_.physical, adapter_.queueFamily, surface, &supported);
    if (!supported) fail(Rule::Unsupported, "showing a window on this display");
  }

  ~SwapchainPresenter() override { waitUntilIdle(); }

  void present(MTL::Texture* texture, bool waitForDisplay) override {
    const TextureImpl& source = implOf(texture);
    if (!source.format().isColor() || source.format().numeric != Numeric::Float || source.sampleCount() != 1) {
      fail(Rule::IncompatibleTextures, source.format().name, "a window");
    }
    const std::lock_guard lock(mutex_);
    VkSurfaceCapabilitiesKHR window{};
    GNOMON_VK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, adapter_.physical, surface_.get(), &window);
    if (window.currentExtent.width == 0 || window.currentExtent.height == 0) return;
    // Only an 8-bit texture without sRGB already holds encoded values.
    const Mode wanted{window.currentExtent.width, window.currentExtent.height,
                      isSrgb(source.format().vulkan) || source.pixelFormat() == MTL::PixelFormatRGBA16Float,
                      waitForDisplay};
    if (wanted != mode_) recreate(wanted, window);

    Acquisition& acquisition = acquisitions_[frame_++ % acquisitions_.size()];
    check(context_.timeline.wait(acquisition.serial), "vkWaitSemaphores");
    uint32_t index = 0;
    if (!stillFits(
            vkAcquireNextImageKHR(context_.device, swapchain_, UINT64_MAX, acquisition.semaphore, nullptr, &index))) {
      return;
    }
    const std::shared_ptr<Recorder> recorder = context_.leaseRecorder();
    recorder->keep(texture);
    recordBlit(recorder->commands(), source, images_[index]);
    VkSemaphore blitted = blitted_[index];
    acquisition.serial =
        context_.submit(recorder->takeCommands(), [recorder](VkResult) {}, {acquisition.semaphore, blitted});

    VkSwapchainKHR swapchain = swapchain_;
    const VkPresentInfoKHR info{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &blitted, 1, &swapchain, &index};
    stillFits(context_.timeline.withQueue([&](VkQueue queue) { return vkQueuePresentKHR(queue, &info); }));
  }

 private:
  struct Mode {
    uint32_t width = 0;
    uint32_t height = 0;
    bool encodesSrgb = false;
    bool waitsForDisplay = false;
    bool operator==(const Mode&) const = default;
  };
  struct Acquisition {
    OwnedSemaphore semaphore;
    uint64_t serial = 0;  // Of the work that waits for the semaphore.
  };

  void waitUntilIdle() const { context_.timeline.withQueue(vkQueueWaitIdle); }

  // False when the window changed size meanwhile. That frame is dropped.
  bool stillFits(VkResult result) {
    if (result == VK_ERROR_OUT_OF_DATE_KHR) {
      mode_ = {};
      return false;
    }
    check(result, "presenting");
    return true;
  }

  void recreate(const Mode& mode, const VkSurfaceCapabilitiesKHR& window) {
    waitUntilIdle();
    mode_ = {};
    swapchain_ = {};
    const auto formats =
        enumerate<VkSurfaceFormatKHR>(vkGetPhysicalDeviceSurfaceFormatsKHR, adapter_.physical, surface_.get());
    const auto format = std::ranges::max_element(formats, {}, [&](const VkSurfaceFormatKHR& offered) {
      return 2 * (isSrgb(offered.format) == mode.encodesSrgb) + (offered.format <= VK_FORMAT_B8G8R8A8_SRGB);
    });
    if (format == formats.end()) fail(Rule::Unsupported, "showing a window on this display");
    const auto modes =
        enumerate<VkPresentModeKHR>(vkGetPhysicalDeviceSurfacePresentModesKHR, adapter_.physical, surface_.get());
    const bool immediate = !mode.waitsForDisplay && std::ranges::contains(modes, VK_PRESENT_MODE_IMMEDIATE_KHR);
    const VkCompositeAlphaFlagsKHR alphas = window.supportedCompositeAlpha;

    const VkSwapchainCreateInfoKHR info{
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface_.get(),
        .minImageCount = std::clamp(3U, window.minImageCount, window.maxImageCount ? window.maxImageCount : UINT32_MAX),
        .imageFormat = format->format,
        .imageColorSpace = format->colorSpace,
        .imageExtent = window.currentExtent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
        .preTransform = window.currentTransform,
        .compositeAlpha = static_cast<VkCompositeAlphaFlagBitsKHR>(alphas & -alphas),  // Opaque, if it is offered.
        .presentMode = immediate ? VK_PRESENT_MODE_IMMEDIATE_KHR : VK_PRESENT_MODE_FIFO_KHR,
        .clipped = VK_TRUE};
    GNOMON_VK(vkCreateSwapchainKHR, context_.device, &info, nullptr, swapchain_.receive(context_.device));
    images_ = enumerate<VkImage>(vkGetSwapchainImagesKHR, context_.device, static_cast<VkSwapchainKHR>(swapchain_));
    blitted_.resize(images_.size());
    for (OwnedSemaphore& semaphore : blitted_) semaphore = createSemaphore(context_.device);
    for (Acquisition& acquisition : acquisitions_) acquisition.semaphore = createSemaphore(context_.device);
    mode_ = mode;
  }

  void recordBlit(VkCommandBuffer commands, const TextureImpl& source, VkImage target) const {
    const TextureBox box = source.wholeLevel(0, 0);
    const auto corner = [](uint32_t x, uint32_t y) {
      return VkOffset3D{static_cast<int32_t>(x), static_cast<int32_t>(y), 1};
    };
    const VkImageBlit blit{box.layers,
                           {{}, corner(box.extent.width, box.extent.height)},
                           {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                           {{}, corner(mode_.width, mode_.height)}};
    const bool scales = box.extent.width != mode_.width || box.extent.height != mode_.height;
    // Lavapipe blits 10-bit formats, but does not say so because it rounds them less exactly than Vulkan asks.
    const bool isStated = adapter_.formatFeatures(source.format().vulkan) & VK_FORMAT_FEATURE_BLIT_SRC_BIT;
    const ExpectedMessage understated(!isStated && adapter_.isCpu() ? "vkCmdBlitImage-srcImage-01999" : nullptr);
    barrier(commands);
    changeLayout(commands, target, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    vkCmdBlitImage(commands, source.image().handle(), VK_IMAGE_LAYOUT_GENERAL, target, VK_IMAGE_LAYOUT_GENERAL, 1,
                   &blit, scales ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
    changeLayout(commands, target, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_GENERAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
  }

  Context& context_;
  const Adapter& adapter_;
  std::mutex mutex_;
  std::shared_ptr<VkSurfaceKHR_T> surface_;
  Owned<VkSwapchainKHR, vkDestroySwapchainKHR> swapchain_;
  Mode mode_;
  std::vector<VkImage> images_;
  std::vector<OwnedSemaphore> blitted_;  // One for each image.
  std::array<Acquisition, 3> acquisitions_;
  uint64_t frame_ = 0;
};

}  // namespace

std::unique_ptr<Presenter> makePresenter(MTL::Device* device, const X11Window& window) {
  return std::make_unique<SwapchainPresenter>(contextOf(device), window);
}

}  // namespace gnomon::metal
