#include "runner/system.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <system_error>
#include <thread>

namespace everybit {
namespace {

constexpr std::array stopping_signals = {SIGINT, SIGTERM};
volatile std::sig_atomic_t was_signalled = 0;

}  // namespace

int checked(int result, const char* call) {
  if (result == -1) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void lengthen_pipe(const Descriptor& end) { fcntl(end.get(), F_SETPIPE_SZ, 1 << 20); }

std::shared_ptr<void> map_memory(size_t bytes, int protection, int flags, int descriptor) {
  void* address = mmap(nullptr, bytes, protection, flags, descriptor, 0);
  checked(address == MAP_FAILED ? -1 : 0, "mmap");
  return {address, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

std::filesystem::path built_in_folder() {
  return this_program().parent_path().parent_path() / "lib" / "everybit";
}

std::string& python_interpreter() {
  static const char* const named = std::getenv("EVERYBIT_PYTHON");
  static std::string interpreter = named != nullptr ? named : "";
  return interpreter;
}

unsigned available_cores() {
  cpu_set_t allowed;
  // The call fails on a machine with more cores than cpu_set_t holds.
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    return std::thread::hardware_concurrency();
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

uint64_t available_memory() {
  auto bytes =
      static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(getpagesize());
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    // Any group above may hold the limit. One without has the word max.
    std::filesystem::path group = "/sys/fs/cgroup";
    for (const auto& name : std::filesystem::path(line.substr(3))) {
      if (name != "/") group /= name;
      if (uint64_t limit = 0; std::ifstream(group / "memory.max") >> limit)
        bytes = std::min(bytes, limit);
    }
  }
  return bytes;
}

sigset_t stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : stopping_signals) sigaddset(&signals, number);
  return signals;
}

void catch_stop_signals() {
  for (const int number : stopping_signals) std::signal(number, [](int) { was_signalled = 1; });
}

bool is_stopping() { return was_signalled != 0; }

}  // namespace everybit
