#include "runner/files/coverage.hpp"

namespace everybit {
namespace {

/// These take 64 MiB, which holds any order of up to 2^29 inputs.
constexpr size_t most_open_pages = 8192;

}  // namespace

Coverage::Coverage(const Operation& operation)
    : arity_(operation.arity()),
      sweep_(operation),
      in_order_(operation),
      is_possible_(operation.space_bits() <= 32),
      is_in_order_(is_possible_),
      pages_(is_possible_ ? (sweep_.count() + block_length - 1) / block_length : 0) {}

bool Coverage::add(const CaseBlock& block) {
  is_in_order_ = is_in_order_ && block.count() <= sweep_.count();
  if (is_in_order_) {
    std::tie(in_order_.first, in_order_.length) = std::tie(block.first, block.length);
    in_order_.take_operands(sweep_);
    for (size_t role = 0; role < arity_; ++role)
      is_in_order_ &=
          std::memcmp(block.at(role), in_order_.at(role), block.length * block.bytes(role)) == 0;
  }
  if (is_in_order_) {
    // Only the last block is short.
    distinct_ += pages_[block.first / block_length].count = block.length;
    return true;
  }
  // A shuffled sweep misses the cache at each case, so the words are fetched some at a time.
  std::array<uint64_t, 64> indices{};
  for (size_t start = 0; start < block.length && is_possible_; start += indices.size()) {
    const size_t count = std::min(indices.size(), block.length - start);
    for (size_t i = 0; i < count; ++i) {
      const uint64_t index = indices[i] = sweep_.index_of(block.operands(start + i));
      if (const std::vector<uint64_t>& seen = pages_[index / block_length].seen; !seen.empty())
        __builtin_prefetch(&seen[index % block_length / 64]);
    }
    for (size_t i = 0; i < count && is_possible_; ++i) mark(indices[i]);
  }
  return false;
}

void Coverage::mark(uint64_t index) {
  Page& page = pages_[index / block_length];
  if (page.count == block_length) return;
  if (page.count == 0) {
    page.seen.resize(block_length / 64);
    is_possible_ = ++open_pages_ <= most_open_pages;
  }
  uint64_t& word = page.seen[index % block_length / 64];
  const uint64_t is_new = ~word >> index % 64 & 1;
  word |= is_new << index % 64;
  distinct_ += is_new;
  page.count += is_new;
  if (page.count < block_length) return;
  page.seen = std::vector<uint64_t>();
  --open_pages_;
}

}  // namespace everybit
