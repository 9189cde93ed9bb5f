#include "runner/files/raw_cases.hpp"

#include <fmt/core.h>
#include <algorithm>
#include <array>
#include <bit>

#include "harness/support/instruction_set.hpp"
#include "harness/support/usage_error.hpp"

namespace everybit {
namespace {

void copy_strided(size_t bytes, size_t count, const char* from, size_t from_stride, char* to,
                  size_t to_stride) {
  with_word_of(static_cast<int>(bytes), [=]<class Stored>(Stored) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; ++i)
      std::memcpy(to + i * to_stride, from + i * from_stride, sizeof(Stored));
  });
}

// A record that fits a word moves in one load or store, which overlaps the next record. Its columns
// then come and go by vector shifts.
using Packed = std::array<uint64_t, 1024>;
static_assert(std::endian::native == std::endian::little);

/// Reads up to 7 bytes past the last record.
void split_records(const Columns& columns, const char* records, size_t count, CaseBlock& block) {
  const size_t stride = record_bytes(columns);
  const bool is_packed = stride <= sizeof(uint64_t);
  Packed packed;
  for (size_t done = 0; done < count; done += packed.size(), records += packed.size() * stride) {
    const size_t length = std::min(packed.size(), count - done);
    if (is_packed) copy_strided(8, length, records, stride, reinterpret_cast<char*>(&packed), 8);
    size_t offset = 0;
    for (const Column& column : columns) {
      char* words = block.at(column.role, block.length + done);
      if (is_packed) {
        with_word_of(static_cast<int>(column.bytes), [&]<class Stored>(Stored) {
          vectorised([&] {
            std::transform(
                packed.begin(), packed.begin() + length, reinterpret_cast<Stored*>(words),
                [=](uint64_t record) { return static_cast<Stored>(record >> 8 * offset); });
          });
        });
      } else {
        copy_strided(column.bytes, length, records + offset, stride, words, column.bytes);
      }
      offset += column.bytes;
    }
  }
}

/// Writes up to 7 bytes past the last record.
void join_records(const Columns& columns, const CaseBlock& block, char* records) {
  const size_t stride = record_bytes(columns);
  const bool is_packed = stride <= sizeof(uint64_t);
  Packed packed;
  for (size_t done = 0; done < block.length;
       done += packed.size(), records += packed.size() * stride) {
    const size_t length = std::min(packed.size(), block.length - done);
    packed.fill(0);
    size_t offset = 0;
    for (const Column& column : columns) {
      const char* words = block.at(column.role, done);
      if (is_packed) {
        with_word_of(static_cast<int>(column.bytes), [&]<class Stored>(Stored) {
          vectorised([&] {
            std::transform(
                packed.begin(), packed.begin() + length, reinterpret_cast<const Stored*>(words),
                packed.begin(),
                [=](uint64_t record, uint64_t word) { return record | word << 8 * offset; });
          });
        });
      } else {
        copy_strided(column.bytes, length, words, column.bytes, records + offset, stride);
      }
      offset += column.bytes;
    }
    if (is_packed) copy_strided(8, length, reinterpret_cast<char*>(&packed), 8, records, stride);
  }
}

class RawReader final : public CaseReader {
 public:
  RawReader(ByteStream stream, Columns columns)
      : stream_(std::move(stream)), columns_(std::move(columns)), stride_(record_bytes(columns_)) {
    if (!stream_.extend()) throw UsageError(stream_.name() + ": it has no cases");
  }

  const Columns& columns() const override { return columns_; }

  void read(CaseBlock& block) override {
    while (block.length < block_length) {
      const size_t count = std::min(stream_.window().size() / stride_, block_length - block.length);
      if (count == 0 && stream_.extend()) continue;
      if (count == 0 && stream_.window().empty()) return;
      if (count == 0) throw refusal(0, "it is cut short");
      split_records(columns_, stream_.window().data(), count, block);
      for (const Column& column : columns_) {
        char* words = block.at(column.role, block.length);
        if (const std::optional<size_t> place = narrow_all(words, column.bytes, count, column))
          throw refusal(*place, column.name + " is too wide");
      }
      stream_.consume(count * stride_);
      block.length += count;
      done_ += count;
    }
  }

 private:
  UsageError refusal(size_t place, const std::string& cause) const {
    return UsageError{fmt::format("{}, record {}: {}. A record is '{}' in {} bytes (see --columns)",
                                  stream_.name(), done_ + place + 1, cause, names_of(columns_),
                                  stride_)};
  }

  ByteStream stream_;
  Columns columns_;
  size_t stride_;
  uint64_t done_ = 0;
};

}  // namespace

size_t record_bytes(const Columns& columns) {
  size_t bytes = 0;
  for (const Column& column : columns) bytes += column.bytes;
  return bytes;
}

void write_raw(const Columns& columns, const CaseBlock& block, std::string& bytes) {
  const size_t size = record_bytes(columns) * block.length;
  bytes.resize(size + sizeof(uint64_t));
  join_records(columns, block, bytes.data());
  bytes.resize(size);
}

std::unique_ptr<CaseReader> make_raw_reader(ByteStream stream, Columns columns) {
  if (has_role(columns, ignored_role))
    throw UsageError("--columns: a raw record can have no column that is ignored");
  return std::make_unique<RawReader>(std::move(stream), std::move(columns));
}

}  // namespace everybit
