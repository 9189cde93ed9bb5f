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
constexpr size_t packed_length = 1024;
using Packed = std::array<uint64_t, packed_length>;
static_assert(std::endian::native == std::endian::little);

/// Reads up to 7 bytes past the last record.
void split_short_records(const Columns& columns, const char* records, size_t count,
                         CaseBlock& block) {
  const size_t stride = record_bytes(columns);
  Packed packed;
  for (size_t done = 0; done < count; done += packed_length) {
    const size_t length = std::min(packed_length, count - done);
    copy_strided(8, length, records + done * stride, stride, reinterpret_cast<char*>(&packed), 8);
    size_t shift = 0;
    for (const Column& column : columns) {
      with_word_of(static_cast<int>(column.bytes), [&]<class Stored>(Stored) {
        auto* words = reinterpret_cast<Stored*>(block.at(column.role, block.length + done));
        const auto word_in = [=](uint64_t record) { return static_cast<Stored>(record >> shift); };
        vectorised(
            [&] { std::transform(packed.begin(), packed.begin() + length, words, word_in); });
      });
      shift += 8 * column.bytes;
    }
  }
}

/// Writes up to 7 bytes past the last record.
void join_short_records(const Columns& columns, const CaseBlock& block, char* records) {
  const size_t stride = record_bytes(columns);
  for (size_t done = 0; done < block.length; done += packed_length) {
    Packed packed{};
    const size_t length = std::min(packed_length, block.length - done);
    size_t shift = 0;
    for (const Column& column : columns) {
      with_word_of(static_cast<int>(column.bytes), [&]<class Stored>(Stored) {
        const auto* words = reinterpret_cast<const Stored*>(block.at(column.role, done));
        const auto joined = [=](uint64_t record, uint64_t word) { return record | word << shift; };
        vectorised([&] {
          std::transform(packed.begin(), packed.begin() + length, words, packed.begin(), joined);
        });
      });
      shift += 8 * column.bytes;
    }
    copy_strided(8, length, reinterpret_cast<char*>(&packed), 8, records + done * stride, stride);
  }
}

void split_records(const Columns& columns, const char* records, size_t count, CaseBlock& block) {
  const size_t stride = record_bytes(columns);
  if (stride <= sizeof(uint64_t)) return split_short_records(columns, records, count, block);
  for (const Column& column : columns) {
    copy_strided(column.bytes, count, records, stride, block.at(column.role, block.length),
                 column.bytes);
    records += column.bytes;
  }
}

void join_records(const Columns& columns, const CaseBlock& block, char* records) {
  const size_t stride = record_bytes(columns);
  if (stride <= sizeof(uint64_t)) return join_short_records(columns, block, records);
  for (const Column& column : columns) {
    copy_strided(column.bytes, block.length, block.at(column.role), column.bytes, records, stride);
    records += column.bytes;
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
