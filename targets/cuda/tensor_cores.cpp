// The host's side of mma.sync and wgmma.
#include "targets/cuda/tensor_cores.hpp"

#include <array>
#include <bit>
#include <deque>
#include <mutex>
#include <random>
#include <vector>

namespace everybit::targets {
namespace {

size_t step_length(const Instruction& instruction) { return 4 * step_words / instruction.a.bytes; }

/// Of a number that the format holds.
uint32_t small_code(const Element& element, int number) {
  if (element.exponent_bits == 0 || number == 0) return static_cast<uint32_t>(number);
  const auto size = static_cast<uint32_t>(std::abs(number));
  const int width = 8 * static_cast<int>(element.bytes);
  const int fraction_bits = width - 1 - element.exponent_bits;
  const int exponent = static_cast<int>(std::bit_width(size)) - 1;
  // The leading bit carries into the exponent's field.
  const auto field = static_cast<uint32_t>(exponent + (1 << (element.exponent_bits - 1)) - 2);
  return (number < 0 ? 1U << (width - 1) : 0) + (field << fraction_bits) +
         (size << (fraction_bits - exponent));
}

void store_small(const Element& element, const std::vector<int>& numbers, char* words) {
  for (const int number : numbers) {
    const uint32_t code = small_code(element, number);
    std::memcpy(words, &code, element.bytes);
    words += element.bytes;
  }
}

Tiles tiles_of(const Instruction& instruction, const std::array<void*, 3>& data, size_t m, size_t n,
               size_t k) {
  return {static_cast<const uint32_t*>(data[0]),
          static_cast<const uint32_t*>(data[1]),
          static_cast<uint32_t*>(data[2]),
          m,
          n,
          k / step_length(instruction),
          instruction.warps,
          instruction.d.bytes};
}

/// Multiplies small integers, which every unit sums exactly, over two tiles each way and two steps.
const char* check_layout(const Instruction& instruction, const everybit_device& device,
                         void* stream) {
  const size_t m = 2 * warp_rows * instruction.warps;
  const size_t n = 2 * tile_columns;
  const size_t k = 2 * step_length(instruction);
  std::minstd_rand random;
  const auto drawn = [&](size_t count, const Element& element) {
    std::vector<int> numbers(count);
    for (int& number : numbers)
      number = static_cast<int>(random() % 7) - (element.has_sign ? 3 : 0);
    return numbers;
  };
  const std::vector<int> a = drawn(m * k, instruction.a);
  const std::vector<int> b = drawn(n * k, instruction.b);
  std::vector<int> d = drawn(m * n, instruction.d);

  // A, B and D each have a third of one buffer.
  constexpr size_t third = 8192;
  void* host = nullptr;
  void* on_device = nullptr;
  if (const char* error = device.allocate(3 * third, &host, &on_device)) return error;
  const auto part = [](void* start, size_t number) {
    return static_cast<char*>(start) + number * third;
  };
  store_small(instruction.a, a, part(host, 0));
  store_small(instruction.b, b, part(host, 1));
  store_small(instruction.d, d, part(host, 2));
  const Tiles tiles =
      tiles_of(instruction, {on_device, part(on_device, 1), part(on_device, 2)}, m, n, k);
  // After an error the process ends, and takes the buffer with it.
  if (const char* error = device.upload(stream, on_device, host, 3 * third)) return error;
  if (const char* error = instruction.launch(instruction, tiles, stream)) return error;
  if (const char* error = device.download(stream, host, tiles.d, third)) return error;
  if (const char* error = device.wait(stream)) return error;

  for (size_t i = 0; i < m * n * k; ++i) d[i / k] += a[i / k / n * k + i % k] * b[i % (n * k)];
  store_small(instruction.d, d, part(host, 1));
  if (std::memcmp(host, part(host, 1), m * n * instruction.d.bytes) != 0)
    return "the layout check failed: small integers did not give their exact sums. everybit may "
           "have the wrong layout for this instruction, so this says nothing of the chip";
  return device.release(host, on_device);
}

struct CheckedInstruction {
  Instruction instruction;
  const everybit_device& device;
  std::once_flag is_checked{};
  const char* error = nullptr;
};

int run_instruction(void* context, const everybit_call* call) {
  CheckedInstruction& self = *static_cast<CheckedInstruction*>(context);
  const Instruction& instruction = self.instruction;
  std::call_once(self.is_checked,
                 [&] { self.error = check_layout(instruction, self.device, call->stream); });
  if (self.error != nullptr) return report(*call, self.error);
  const everybit_tensor* tensors = call->tensors;
  const Tiles tiles = tiles_of(instruction, {tensors[0].data, tensors[1].data, tensors[3].data},
                               tensors[3].shape[0], tensors[3].shape[1], tensors[0].shape[1]);
  return report(*call, instruction.launch(instruction, tiles, call->stream));
}

}  // namespace

const char* Instruction::model(int capability) const {
  if (d.exponent_bits == 0) return nullptr;
  if (warps > 1) return "hopper";
  switch (capability) {
    case 80:
    case 86:
    case 87: return "ampere";
    case 89: return "ada";
    case 90: return "hopper-mma-sync";
    case 100: return "blackwell-mma-sync";
    case 120: return "blackwell";
    default: return nullptr;
  }
}

void add_instruction(const CudaRegistrar& registrar, const everybit_device& device,
                     const Instruction& instruction) {
  static std::deque<CheckedInstruction> all;
  Registrar limited = registrar.needing(instruction.least_capability);
  if (instruction.warps > 1 && registrar.capability > 90)
    limited.skip_reason = "only sm_90 has wgmma";
  limited.context = &all.emplace_back(instruction, device);
  std::string claim = "layout=nt multiple-of=" + std::to_string(warp_rows * instruction.warps) +
                      "x8x" + std::to_string(step_length(instruction));
  const char* model =
      limited.skip_reason.empty() ? instruction.model(registrar.capability) : nullptr;
  limited.source = "PTX ISA, mma: integers are summed in .s32, and wrap";
  if (instruction.d.exponent_bits > 0) {
    limited.source =
        "PTX leaves the order and rounding open. The models are from arXiv 2512.07004 and "
        "2511.10909";
    claim += model != nullptr ? std::string(" model=") + model : " measure";
  }
  limited.add(instruction.name, instruction.operation(), run_instruction, claim);
}

}  // namespace everybit::targets
