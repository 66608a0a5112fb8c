#include "render/shadows/page_pool.h"

#include <algorithm>
#include <utility>

#include "render/shadows/map_picture.h"

namespace gnomon::render {
namespace {

constexpr size_t kPageBytes = gpu::kPageTexels * sizeof(float);
// For each light and each 1080p's worth of pixels. Pages that no frame uses take no memory on a CPU.
constexpr size_t kBytesPerLight = 128 * kMebibyte;
constexpr size_t kReferencePixels = size_t{1920} * 1080;
constexpr size_t kLargestPool = 1024 * kMebibyte;
static_assert(kLargestPool / kPageBytes <= gpu::kFirstTileBit);

bool isSame(const MapIdentity& a, const MapIdentity& b) {
  return a.key == b.key && simd::all(a.firstTexel == b.firstTexel) && simd::all(a.size == b.size);
}

// Where the pages of each earlier map lie now.
std::vector<gpu::ViewMove> movesBetween(std::span<const MapIdentity> before, std::span<const MapIdentity> now) {
  std::map<MapIdentity::Key, uint32_t> views;
  for (uint32_t view = 1; view < now.size(); ++view) views.emplace(now[view].key, view);
  std::vector<gpu::ViewMove> moves(before.size(), {gpu::kNone, 0, 0});
  for (size_t i = 1; i < before.size(); ++i) {
    const auto found = views.find(before[i].key);
    if (found == views.end()) continue;
    const simd_double2 pages = (before[i].firstTexel - now[found->second].firstTexel) / double{gpu::kPageSize};
    if (simd::all(pages == simd::rint(pages)) && simd::reduce_max(simd::abs(pages)) < INT16_MAX) {
      moves[i] = {found->second, static_cast<int>(pages.x), static_cast<int>(pages.y)};
    }
  }
  return moves;
}

}  // namespace

PagePool::PagePool(const Gpu& gpu)
    : gpu_(gpu),
      demand_(gpu.newBuffer(sizeof(gpu::Demand), Memory::Device, "the page count")),
      hostDemand_(gpu.newBuffer(sizeof(gpu::Demand), Memory::Host, "the page count")) {}

void PagePool::begin(Commands& commands, ShadowLayout& layout, size_t pixels, bool wholePages) {
  const size_t lights =
      std::ranges::count_if(layout.lights, [](const gpu::LightRecord& light) { return light.levelCount > 0; });
  const size_t bytes = std::max<size_t>(lights, 1) * divideUp(pixels, kReferencePixels) * kBytesPerLight;
  capacity_ =
      std::min({bytes, kLargestPool, gpu_.largestBuffer()}) / kPageBytes / gpu::kPagesPerLayer * gpu::kPagesPerLayer;
  if (gpu_.reserve(pool_, capacity_ * kPageBytes, Memory::Device, "the shadow maps")) {
    pages_ = gpu_.newBuffer(capacity_ * sizeof(gpu::Page), Memory::Device, "the list of pages");
    hostPages_ = gpu_.newBuffer(capacity_ * sizeof(gpu::Page), Memory::Host, "the list of pages");
    keptPages_ = dirtyPages_ = gpu::kReservedPages;
  }
  if (!std::exchange(wholePages_, wholePages) || keptPages_ > capacity_) forget();

  const size_t tableBytes = layout.tableEntries * sizeof(uint32_t);
  // With room to spare, as the table's size changes a little whenever the camera moves.
  if (!table_ || table_->length() < tableBytes) {
    table_ = gpu_.newBuffer(std::max(std::min(2 * tableBytes, gpu_.largestBuffer()), tableBytes), Memory::Device,
                            "the page table");
  }
  const bool unchanged = keepsPages() && std::ranges::equal(identities_, layout.identities, isSame);
  moves_ = keepsPages() && !unchanged ? movesBetween(identities_, layout.identities) : std::vector<gpu::ViewMove>();
  identities_ = layout.identities;
  if (!unchanged) commands.clear(table_, tableBytes);
  const size_t demandBytes = layout.views.size() * sizeof(gpu::ViewDemand);
  gpu_.reserve(viewDemands_, demandBytes, Memory::Device, "the wanted pages");
  commands.clear(viewDemands_, demandBytes);
  commands.clear(demand_, sizeof(gpu::Demand));
  commands.clear(pool_, (dirtyPages_ - keptPages_) * kPageBytes, keptPages_ * kPageBytes);
  // Until end() knows better.
  dirtyPages_ = pool_->length() / kPageBytes;

  layout.tuning.firstFreshPage = static_cast<uint32_t>(keptPages_);
  layout.tuning.pageCapacity = static_cast<uint32_t>(capacity_);
  layout.tuning.spareTiles = wholePages ? uint32_t{gpu::kAllTiles} : 0;
  commands.bind(gpu::kSlotPageTable, table_);
  commands.bind(gpu::kSlotPool, pool_);
  commands.bind(gpu::kSlotPages, pages_);
  commands.bind(gpu::kSlotDemand, demand_);
  commands.bind(gpu::kSlotViewDemands, viewDemands_);
}

void PagePool::restoreKeptPages(Commands& commands) {
  if (moves_.empty()) return;
  commands.bindValues<gpu::ViewMove>(gpu::kSlotDrawList, moves_);
  commands.dispatch(Kernel::KeepPages,
                    MTL::Size(divideUp(keptPages_, threadsPerGroup(Kernel::KeepPages, commands.features)), 1, 1));
}

void PagePool::sumUpDemand(Commands& commands) const {
  commands.dispatch(
      Kernel::SumUpDemand,
      MTL::Size(divideUp(capacity_ - keptPages_, threadsPerGroup(Kernel::SumUpDemand, commands.features)), 1, 1));
}

void PagePool::readDemand(Commands& commands, bool pages) {
  commands.copy(demand_, hostDemand_, sizeof(gpu::Demand));
  if (pages) commands.copy(pages_, hostPages_, capacity_ * sizeof(gpu::Page));
}

size_t PagePool::wantedPages() const { return contentsOf<gpu::Demand>(hostDemand_)->tiles.count / gpu::kTilesPerPage; }

void PagePool::copyToTexture(Commands& commands) {
  const size_t layers = divideUp(endPage(), gpu::kPagesPerLayer);
  const MTL::Size size(gpu::kPageSize, gpu::kPageSize * gpu::kPagesPerLayer, 1);
  MTL::Texture* texture = gpu_.provide(
      comparedPool_, {.format = kDepthFormat, .width = size.width, .height = size.height, .layers = layers});
  for (size_t layer = 0; layer < layers; ++layer) {
    commands.blit()->copyFromBuffer(pool_.get(), layer * gpu::kPagesPerLayer * kPageBytes, size.width * sizeof(float),
                                    0, size, texture, layer, 0, MTL::Origin(0, 0, 0));
  }
  commands.bindTexture(gpu::kSlotComparedPool, texture);
}

void PagePool::end(bool complete) {
  dirtyPages_ = endPage();
  keptPages_ = complete ? dirtyPages_ : size_t{gpu::kReservedPages};
}

Image PagePool::picture(Commands& commands) {
  if (!keepsPages()) return drawMaps({}, nullptr);
  const Ref<MTL::Buffer> texels = gpu_.newBuffer(keptPages_ * kPageBytes, Memory::Host, "a copy of the shadow maps");
  commands.copy(pool_, texels, keptPages_ * kPageBytes);
  commands.copy(pages_, hostPages_, keptPages_ * sizeof(gpu::Page));
  commands.finish();
  return drawMaps(std::span(contentsOf<gpu::Page>(hostPages_), keptPages_).subspan(gpu::kReservedPages),
                  contentsOf<float>(texels) + gpu::kReservedPages * gpu::kPageTexels);
}

}  // namespace gnomon::render
