// The memory of the shadow maps: a pool of pages, the table that leads to them, and what is kept between frames.
#pragma once

#include "render/commands.h"
#include "render/shadows/layout.h"

namespace gnomon::render {

class PagePool {
 public:
  explicit PagePool(const Gpu& gpu);

  // Makes the next frame draw every page that it reads.
  void forget() { keptPages_ = gpu::kReservedPages; }
  bool keepsPages() const { return keptPages_ > gpu::kReservedPages; }

  // Sizes the pool, clears what the frame will draw into, and binds it all. Completes the layout's tuning.
  // Without `wholePages`, only the tiles that are read get drawn, so the next frame keeps nothing.
  void begin(Commands& commands, ShadowLayout& layout, size_t pixels, bool wholePages);
  // Enters the kept pages in the new table. Needs the frame's views to be bound.
  void restoreKeptPages(Commands& commands);
  // After the last request, and before anything is drawn.
  void sumUpDemand(Commands& commands) const;

  // Encodes copies for the host. With `pages`, also of where each page lies.
  void readDemand(Commands& commands, bool pages);
  // These four hold once that has finished.
  size_t wantedPages() const;
  bool overflowed() const { return keptPages_ + wantedPages() > capacity_; }
  size_t endPage() const { return std::min(keptPages_ + wantedPages(), capacity_); }
  std::span<const gpu::Page> pages() const { return {contentsOf<gpu::Page>(hostPages_), endPage()}; }

  // Copies the pages to the texture that comparison samplers read.
  void copyToTexture(Commands& commands);
  // Call once the frame has finished. Unless it is `complete`, its pages are not to be trusted.
  void end(bool complete);

  size_t firstFreshPage() const { return keptPages_; }
  size_t capacity() const { return capacity_; }
  const Ref<MTL::Buffer>& demand() const { return demand_; }

  // The kept pages of each map, side by side.
  Image picture(Commands& commands);

 private:
  const Gpu& gpu_;
  size_t capacity_ = 0;
  bool wholePages_ = true;
  size_t keptPages_ = gpu::kReservedPages;
  size_t dirtyPages_ = gpu::kReservedPages;
  std::vector<MapIdentity> identities_;
  std::vector<gpu::ViewMove> moves_;  // Empty when the table still holds the kept pages.
  Ref<MTL::Buffer> pool_, table_, pages_, demand_, viewDemands_, hostDemand_, hostPages_;
  Ref<MTL::Texture> comparedPool_;
};

}  // namespace gnomon::render
