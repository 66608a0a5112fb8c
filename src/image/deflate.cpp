// The format is that of RFC 1951.
#include "image/deflate.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <queue>

namespace gnomon {
namespace {

constexpr size_t kSymbols = 286;
constexpr size_t kEndOfBlock = 256;
constexpr uint32_t kLongestCode = 14;  // Four of them and a part of a byte fit in 64 bits.
constexpr size_t kWord = 8;
constexpr size_t kLongestRun = 256;

struct Code {
  uint32_t bits = 0;
  uint32_t length = 0;
};

using Counts = std::array<uint32_t, kSymbols>;
using Codes = std::array<Code, kSymbols>;

class BitWriter {
 public:
  explicit BitWriter(std::byte* out) : out_(out) {}

  void put(Code code) {
    held_ |= uint64_t{code.bits} << count_;
    count_ += code.length;
  }

  void flush() {
    std::memcpy(out_, &held_, sizeof held_);
    out_ += count_ / 8;
    held_ >>= count_ & ~7U;
    count_ %= 8;
  }

  void write(Code code) {
    put(code);
    flush();
  }

  void padToByte() { write({0, -count_ % 8}); }
  std::byte* end() const { return out_; }

 private:
  std::byte* out_;
  uint64_t held_ = 0;
  uint32_t count_ = 0;
};

Code reversed(uint32_t bits, uint32_t length) { return {__builtin_bitreverse32(bits) >> (32 - length), length}; }

// The symbol and the extra bits for a length from 8 to 256.
std::pair<size_t, Code> lengthSymbol(size_t length) {
  const auto above = static_cast<uint32_t>(length - 3);
  const uint32_t extra = std::bit_width(above) - 3;
  return {kEndOfBlock + 1 + 4 * extra + (above >> extra), {above & ((1U << extra) - 1), extra}};
}

// Huffman's code lengths. At least two symbols must have a count.
Counts depthsFor(const Counts& counts) {
  using Entry = std::pair<uint64_t, size_t>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (size_t symbol = 0; symbol < kSymbols; ++symbol) {
    if (counts[symbol] > 0) queue.emplace(counts[symbol], symbol);
  }
  std::array<size_t, 2 * kSymbols> parents{};
  size_t node = kSymbols;
  for (; queue.size() > 1; ++node) {
    uint64_t weight = 0;
    for (int child = 0; child < 2; ++child, queue.pop()) {
      weight += queue.top().first;
      parents[queue.top().second] = node;
    }
    queue.emplace(weight, node);
  }
  std::array<uint32_t, 2 * kSymbols> depths{};
  while (node-- > 0) depths[node] = parents[node] != 0 ? depths[parents[node]] + 1 : 0;
  Counts result;
  std::copy_n(depths.begin(), kSymbols, result.begin());
  return result;
}

Codes codesFor(Counts counts) {
  Counts lengths = depthsFor(counts);
  // Counting rare symbols as less rare shortens the longest codes.
  for (uint32_t least = 8; std::ranges::max(lengths) > kLongestCode; least *= 4) {
    for (uint32_t& count : counts) count = count > 0 ? std::max(count, least) : 0;
    lengths = depthsFor(counts);
  }
  Codes codes{};
  for (uint32_t length = 1, next = 0; length <= kLongestCode; ++length, next *= 2) {
    for (size_t symbol = 0; symbol < kSymbols; ++symbol) {
      if (lengths[symbol] == length) codes[symbol] = reversed(next++, length);
    }
  }
  return codes;
}

// Splits data into words of eight literals, and runs of zero words that repeat the zero before them.
template <class Literals, class Run>
void scan(std::span<const uint8_t> data, const Literals& literals, const Run& run) {
  const auto isZero = [&](size_t at) {
    uint64_t word = 1;
    if (at + kWord <= data.size()) std::memcpy(&word, &data[at], kWord);
    return word == 0;
  };
  for (size_t at = 0; at + kWord <= data.size();) {
    if (isZero(at) && at > 0 && data[at - 1] == 0) {
      size_t length = kWord;
      while (length < kLongestRun && isZero(at + length)) length += kWord;
      run(length);
      at += length;
    } else {
      literals(&data[at]);
      at += kWord;
    }
  }
}

Counts countSymbols(std::span<const uint8_t> data) {
  std::array<Counts, kWord> lanes{};  // With one table, each count of a common byte would wait for the last.
  const auto literals = [&](const uint8_t* word) {
#pragma unroll
    for (size_t i = 0; i < kWord; ++i) ++lanes[i][word[i]];
  };
  scan(data, literals, [&](size_t length) { ++lanes[0][lengthSymbol(length).first]; });
  Counts counts{};
  for (const Counts& lane : lanes) std::ranges::transform(counts, lane, counts.begin(), std::plus());
  for (const uint8_t byte : data.last(data.size() % kWord)) ++counts[byte];
  ++counts[0];
  ++counts[kEndOfBlock];
  return counts;
}

// Code lengths go as four bits each. There are two distances, of which only the first is used.
void writeHeader(BitWriter& out, const Codes& codes) {
  constexpr uint32_t kDynamicBlock = 0b100;
  for (const Code field : {Code{kDynamicBlock, 3}, {kSymbols - 257, 5}, {2 - 1, 5}, {19 - 4, 4}}) out.write(field);
  for (int i = 0; i < 19; ++i) out.write({i < 3 ? 0U : 4U, 3});  // The three symbols for repeats come first.
  for (const Code& code : codes) out.write(reversed(code.length, 4));
  for (int distance = 0; distance < 2; ++distance) out.write(reversed(1, 4));
}

}  // namespace

Bytes deflatePiece(std::span<const uint8_t> data) {
  const Counts counts = countSymbols(data);
  const Codes codes = codesFor(counts);
  constexpr size_t kFraming = 256;
  constexpr uint32_t kMostBitsAfterLength = 6;
  size_t bits = 0;
  for (size_t s = 0; s < kSymbols; ++s)
    bits += size_t{counts[s]} * (codes[s].length + (s > kEndOfBlock ? kMostBitsAfterLength : 0));
  const Bytes packed(bits / 8 + kFraming);

  BitWriter out(packed.data());
  writeHeader(out, codes);
  const auto literals = [&](const uint8_t* word) {
#pragma unroll
    for (size_t i = 0; i < kWord; ++i) {
      out.put(codes[word[i]]);
      if (i % 4 == 3) out.flush();
    }
  };
  scan(data, literals, [&](size_t length) {
    const auto [symbol, extra] = lengthSymbol(length);
    out.put(codes[symbol]);
    out.write({extra.bits, extra.length + 1});  // A zero bit for a distance of one.
  });
  for (const uint8_t byte : data.last(data.size() % kWord)) out.write(codes[byte]);
  out.write(codes[kEndOfBlock]);

  out.write({0, 3});  // An empty stored block.
  out.padToByte();
  out.write({0xFFFF0000, 32});
  return packed.slice(0, out.end() - packed.data());
}

}  // namespace gnomon
