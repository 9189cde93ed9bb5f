#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace everybit {

/// The fuzzer's inputs are short, and must still cross the ends of windows and blocks.
#ifdef EVERYBIT_FUZZ
constexpr int buffer_shrinking = 10;
#else
constexpr int buffer_shrinking = 0;
#endif

/// A window on a file or a pipe.
class ByteStream {
 public:
  /// Puts up to `capacity` bytes there and returns how many, or zero at the end.
  using Source = std::function<size_t(char* destination, size_t capacity)>;
  static constexpr size_t window_bytes = size_t{1} << (20 - buffer_shrinking);

  ByteStream(std::string name, Source source)
      : name_(std::move(name)), source_(std::move(source)) {}
  /// - is standard input.
  explicit ByteStream(const std::string& path);

  const std::string& name() const { return name_; }
  /// A word may be loaded from any byte of it, the last included.
  std::string_view window() const { return {bytes_.data() + start_, end_ - start_}; }
  void consume(size_t count) { start_ += count; }
  /// Adds to the window. False at the end, or if it is full.
  bool extend();
  /// Drops the zero bytes from here on, which leaves the ASCII of UTF-16.
  void drop_zeros();

 private:
  static constexpr size_t slack = 4096;

  void compact_from(size_t first);

  std::string name_;
  Source source_;
  std::vector<char> bytes_ = std::vector<char>(window_bytes + slack + sizeof(uint64_t));
  size_t start_ = 0;
  size_t end_ = 0;
  bool has_ended_ = false;
  bool drops_zeros_ = false;
};

}  // namespace everybit
