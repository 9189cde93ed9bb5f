#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "harness/formats/format.hpp"
#include "harness/formats/scaling.hpp"
#include "harness/operations/function.hpp"

namespace everybit {

/// `away` has no spelling. It gives stochastic rounding its other neighbour.
enum class Rounding { rne, rna, rtz, rup, rdn, rto, sr, away };
constexpr std::array<std::string_view, 7> rounding_names = {"rne", "rna", "rtz", "rup",
                                                            "rdn", "rto", "sr"};
constexpr std::array<Rounding, 6> deterministic_roundings = {
    Rounding::rne, Rounding::rna, Rounding::rtz, Rounding::rup, Rounding::rdn, Rounding::rto};

/// Whether every inexact value of this sign moves away from zero.
constexpr bool goes_away(Rounding rounding, bool negative) {
  return rounding == Rounding::away || rounding == (negative ? Rounding::rdn : Rounding::rup);
}

enum class Tininess { after, before };

/// Three values and the random bits.
constexpr size_t max_arity = 4;
using Operands = std::array<Bits, max_arity>;

struct RowOptions {
  double epsilon = 0;
  bool is_unbiased = false;  ///< A variance is over n - 1.
  bool has_weight = false;
  bool has_bias = false;

  bool operator==(const RowOptions&) const = default;
};

/// NAME:IN[:OUT][:ROUNDING][:sat][:KEY=VALUE...]
struct Operation {
  const Function* function = nullptr;
  Format input;
  Format output;
  Rounding rounding = Rounding::rne;
  bool saturate = false;
  bool saturate_infinity = false;  ///< Follows `saturate` unless infinity=keep is given.
  Tininess tininess = Tininess::after;
  /// With :sr:bits=N, the kernel takes its random bits as a last operand of this format.
  Format random{{.has_sign = false}, ""};
  Format second_input{};             ///< Of B, in a matrix product.
  std::optional<Scaling> scaling{};  ///< Of the scaled tensor, or of A.
  std::optional<Scaling> second_scaling{};
  RowOptions row{};

  bool operator==(const Operation&) const = default;

  /// Of the scaled tensor.
  const Format& element() const {
    return function->family == Family::quantisation ? output : input;
  }

  int random_bits() const { return random.width(); }
  size_t arity() const { return function->arity + (random_bits() > 0 ? 1 : 0); }
  const Format& operand_format(size_t index) const {
    if (function->is_matrix() && index > 0) return index == 1 ? second_input : output;
    return index < function->arity ? input : random;
  }
  /// The operation has 2^space_bits inputs.
  int space_bits() const {
    return input.code_bits() * static_cast<int>(function->arity) + random_bits();
  }
  /// Whether 32-bit lanes hold its inputs and outputs, and a carry out of a rounded float.
  bool is_narrow() const {
    return input.bytes() <= 4 && output.bytes() <= 4 &&
           (output.is_integer() || (output.magnitude_bits() < 32 && output.fraction_bits < 29));
  }
  /// Stochastic rounding from the kernel's own random bits has no one answer.
  bool is_random() const { return rounding == Rounding::sr && random_bits() == 0; }
  bool has_scaled_fp4() const { return scaling && input.width() <= 4 && second_input.width() <= 4; }
  /// Whether IEEE 754 fixes its exception flags.
  bool has_flags() const {
    const Family family = function->family;
    return (family == Family::conversion || family == Family::comparison ||
            family == Family::arithmetic) &&
           rounding != Rounding::sr;
  }
  Operation with_rounding(Rounding other) const;
  /// The one spelling that output uses.
  std::string text() const;
};

/// That of the scaled format, if it has one.
inline const std::string& name_in(const std::optional<Scaling>& scaling, const Format& format) {
  return scaling && !scaling->name.empty() ? scaling->name : format.name;
}

/// Whether a matrix unit takes the scales with the elements, as it does those of MX and NVFP4.
inline bool has_unit_scales(const Operation& operation) {
  const auto suits = [](const std::optional<Scaling>& scaling) {
    return scaling && !scaling->name.empty() && scaling->lines == 1 && scaling->length > 0 &&
           scaling->length % 16 == 0;
  };
  return suits(operation.scaling) && suits(operation.second_scaling);
}

/// Whether a floating-point format is no wider than fp32, so that fp64 holds any product exactly.
constexpr bool is_up_to_fp32(const Encoding& format) {
  return format.bytes() <= 4 && format.fraction_bits <= 23 && format.max_exponent() <= 160 &&
         format.min_exponent() >= -160;
}

/// Whether a matrix product can have inputs in this format.
constexpr bool suits_a_product(const Encoding& format) {
  return format.is_integer() ? format.width() <= 16
                             : is_up_to_fp32(format) && format.has_sign && format.has_zero;
}

/// With `function`, the name in the text is not looked up.
Operation parse_operation(std::string_view text, const Function* function = nullptr);

}  // namespace everybit
