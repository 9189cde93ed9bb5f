#include "runner/files/byte_stream.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <tuple>

#include "harness/support/usage_error.hpp"
#include "runner/system.hpp"

namespace everybit {

ByteStream::ByteStream(const std::string& path) : name_(path == "-" ? "standard input" : path) {
  const auto file = std::make_shared<Descriptor>(
      path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const auto refusal = [name = name_] {
    return UsageError(fmt::format("{}: {}", name, std::strerror(errno)));
  };
  if (file->get() < 0) throw refusal();
  lengthen_pipe(*file);
  source_ = [file, refusal](char* destination, size_t capacity) {
    const ssize_t count = read(file->get(), destination, capacity);
    if (count < 0) throw refusal();
    return static_cast<size_t>(count);
  };
}

bool ByteStream::extend() {
  // Short reads stay in the cache until they are parsed.
  constexpr size_t longest_read = size_t{1} << 17;
  const size_t kept = end_ - start_;
  if (has_ended_ || kept == window_bytes) return false;
  // On Zen 3, Linux copies three times slower to just past the start of a page, which is where a
  // large allocation lies.
  const size_t start = (slack / 2 - reinterpret_cast<uintptr_t>(bytes_.data() + kept)) % slack;
  std::memmove(bytes_.data() + start, bytes_.data() + start_, kept);
  std::tie(start_, end_) = std::pair(start, start + kept);
  const size_t count = source_(bytes_.data() + end_, std::min(window_bytes - kept, longest_read));
  end_ += count;
  compact_from(end_ - count);
  has_ended_ = count == 0;
  return !has_ended_;
}

void ByteStream::drop_zeros() {
  drops_zeros_ = true;
  compact_from(start_);
}

void ByteStream::compact_from(size_t first) {
  if (drops_zeros_)
    end_ = static_cast<size_t>(std::remove(bytes_.data() + first, bytes_.data() + end_, '\0') -
                               bytes_.data());
}

}  // namespace everybit
