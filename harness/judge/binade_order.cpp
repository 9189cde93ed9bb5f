#include "harness/judge/binade_order.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "harness/support/instruction_set.hpp"

namespace everybit {

bool BinadeOrder::find(const Format& format, const void* words, size_t count) {
  constexpr size_t long_enough = 64;
  constexpr int key_bits = 12;
  if (count < long_enough) return false;
  keys_.resize(count);
  with_word_of(format.bytes(), [&]<class Stored>(Stored) {
    const auto each = [&, first = static_cast<const Stored*>(words)](auto key_of) {
      vectorised([&] { std::transform(first, first + count, keys_.begin(), key_of); });
    };
    const Bits sign = format.has_sign ? format.sign_bit() : 0;
    const int shift =
        std::max(format.fraction_bits + format.padding_bits, format.width() - key_bits);
    if (!format.is_integer())
      return each([=](Stored word) { return word >> shift & ((1U << key_bits) - 1); });
    each([=](Bits word) {
      return (word & sign) != 0 ? 128 + std::bit_width(~word & (sign - 1)) : std::bit_width(word);
    });
  });
  const size_t changes = vectorised([&] {
    uint32_t sum = 0;
    for (size_t i = 1; i < count; ++i) sum += keys_[i] != keys_[i - 1] ? 1 : 0;
    return sum;
  });
  if (changes * long_enough <= count) return false;

  std::vector<uint32_t> starts((size_t{1} << key_bits) + 1);
  for (const uint16_t key : keys_) ++starts[key + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  order_.resize(count);
  for (size_t i = 0; i < count; ++i) order_[starts[keys_[i]]++] = static_cast<uint16_t>(i);
  return true;
}

void BinadeOrder::sort(int bytes, const void* words, void* sorted) const {
  with_word_of(bytes, [&]<class Stored>(Stored) {
    std::ranges::transform(
        order_, static_cast<Stored*>(sorted),
        [from = static_cast<const Stored*>(words)](size_t place) { return from[place]; });
  });
}

void BinadeOrder::unsort(int bytes, const void* sorted, void* words) const {
  with_word_of(bytes, [&]<class Stored>(Stored) {
    const auto* next = static_cast<const Stored*>(sorted);
    for (const size_t place : order_) static_cast<Stored*>(words)[place] = *next++;
  });
}

}  // namespace everybit
