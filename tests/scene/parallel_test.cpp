#include "image/parallel.h"

#include <thread>

#include "scene/fixtures.h"

namespace gnomon::testing {
namespace {

TEST(Parallel, NestedLoopsVisitEveryIndexOnce) {
  constexpr size_t kRows = 50;
  for (const size_t columns : {0, 1, 7, 8, 1000}) {
    std::vector<int> visits(kRows * columns);
    forEachIndex(kRows, 3, [&](size_t row) {
      forEachIndex(columns, 7, [&](size_t column) { ++visits[row * columns + column]; });
    });
    EXPECT_EQ(visits, std::vector<int>(visits.size(), 1));
  }
}

TEST(Parallel, TheLowestFailureIsReportedEvenIfItComesLast) {
  const auto work = [](size_t index) {
    if (index == 2) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    if (index >= 2) throw Error(fmt::format("<{}>", index));
  };
  EXPECT_TRUE(failsWith("<2>", [&] { forEachIndex(100, 1, work); }));
}

}  // namespace
}  // namespace gnomon::testing
