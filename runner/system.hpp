// Owners for what the operating system lends.
#pragma once

#include <csignal>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <utility>

namespace everybit {

/// Returns a system call's result, or throws std::system_error for -1.
int checked(int result, const char* call);

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }

 private:
  int number_;
};

/// A pipe of 1 MiB wakes its ends less often. Anything else is left as it is.
void lengthen_pipe(const Descriptor& end);

std::shared_ptr<void> map_memory(size_t bytes, int protection, int flags, int descriptor);

std::filesystem::path this_program();

/// The folder of the built-in targets, found from the program so that an installation can move.
std::filesystem::path built_in_folder();

/// The interpreter that has the Python package: EVERYBIT_PYTHON, unless that package sets it. It
/// may be empty.
std::string& python_interpreter();

/// The cores that this process may run on.
unsigned available_cores();

/// The machine's memory in bytes, or less if a control group limits this process.
uint64_t available_memory();

/// SIGINT and SIGTERM.
sigset_t stop_signals();
/// From now on they only make `is_stopping` true.
void catch_stop_signals();
bool is_stopping();

}  // namespace everybit
