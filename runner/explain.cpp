#include "runner/explain.hpp"

#include <fmt/core.h>

#include <cmath>

#include "harness/judge/assessor.hpp"
#include "harness/matrix/model_words.hpp"
#include "harness/support/text.hpp"
#include "harness/support/usage_error.hpp"
#include "oracles/array_answers.hpp"
#include "oracles/blocks/scales.hpp"
#include "oracles/matrix/exact_dot.hpp"
#include "oracles/matrix/modelled_product.hpp"
#include "oracles/mpfr/mpfr_oracle.hpp"
#include "oracles/mpfr/numbers.hpp"

namespace everybit {
namespace {

Bits read_value(const std::string& text, const Format& format, std::vector<std::string>& notes) {
  const TypedValue typed = parse_value(text, format);
  if (!typed.is_exact)
    notes.push_back(
        fmt::format("{0} is not a value of {1}, so the input is {0} rounded to nearest even", text,
                    format.name));
  return typed.bits;
}

void add_other_roundings(Explanation& explanation) {
  std::array<std::optional<Bits>, deterministic_roundings.size()> results;
  for (size_t mode = 0; mode < results.size(); ++mode) {
    const Operation operation = explanation.operation.with_rounding(deterministic_roundings[mode]);
    const Answer answer = MpfrOracle(operation).answer(explanation.operands);
    if (!is_open(answer.expectation())) results[mode] = answer.bits;
    explanation.by_rounding.emplace_back(operation.rounding, results[mode]);
  }
  const std::optional<Bits> below = results[static_cast<size_t>(Rounding::rdn)];
  const std::optional<Bits> above = results[static_cast<size_t>(Rounding::rup)];
  if (below == above) {
    explanation.by_rounding.clear();
  } else if (below && above) {
    explanation.neighbours = {*below, *above};
  }
}

void fill_in(Explanation& explanation) {
  const Operation& operation = explanation.operation;
  Claim with_flags;
  with_flags.flags =
      operation.rounding != Rounding::sr && operation.function->family != Family::function;
  // The judge knows how random bits choose a neighbour.
  const auto assessor =
      std::make_unique<Assessor<Bits>>(operation, with_flags, make_mpfr_oracle<Bits>);
  assessor->assess(explanation.operands, 0, false, 0);
  const Answer answer = assessor->reference().at(0);
  const ExactText exact = exact_result(operation, explanation.operands);
  explanation.exact = exact.decimal;
  explanation.exact_hex = exact.hex;
  explanation.expectation = answer.expectation();
  explanation.result = answer.bits;
  if (answer.expectation() == Expectation::number && answer.fraction != 0)
    explanation.error_ulp = answer.error();
  if (with_flags.flags) explanation.flags = answer.flags();
  if (operation.is_random() && answer.fraction != 0) {
    explanation.notes.push_back(
        fmt::format("either neighbour is right: the one farther from zero {:.6g}% of the time",
                    100 * std::abs(answer.fraction)));
  }
  if (operation.function->rounds()) add_other_roundings(explanation);
}

}  // namespace

std::vector<Explanation> explain(const Operation& operation,
                                 const std::vector<std::string>& values) {
  const size_t arity = operation.arity();
  if (values.empty() || values.size() % arity != 0) {
    throw UsageError(fmt::format("{} takes {} for each case, and {} given", operation.text(),
                                 counted(arity, "value"), counted(values.size(), "value")));
  }
  std::vector<Explanation> explanations(values.size() / arity);
  for (size_t i = 0; i < values.size(); ++i) {
    Explanation& explanation = explanations[i / arity];

    explanation.operation = operation;
    explanation.operands[i % arity] =
        read_value(values[i], operation.operand_format(i % arity), explanation.notes);
  }
  for (Explanation& explanation : explanations) fill_in(explanation);
  return explanations;
}

DotExplanation explain_dot(const Operation& operation, const Claim& claim,
                           const std::vector<std::string>& values) {
  if (operation.scaling) throw UsageError("explain takes no scaled product");
  const bool has_addend = operation.arity() == 3;
  const size_t length = values.size() / 2;
  if (length == 0 || (values.size() % 2 == 1) != has_addend) {
    throw UsageError(fmt::format("{} takes K values of a, {}K of b{}, and {} given",
                                 operation.text(), has_addend ? "" : "and ",
                                 has_addend ? " and c" : "", counted(values.size(), "value")));
  }
  DotExplanation explanation{operation, Problem({1, 1, length}, has_addend)};
  Problem& dot = explanation.dot;
  for (size_t i = 0; i < values.size(); ++i) {
    const size_t operand = i / length;
    Codes& codes = operand == 0 ? dot.a : (operand == 1 ? dot.b : dot.c);
    codes[i % length] = static_cast<uint32_t>(
        read_value(values[i], operation.operand_format(operand), explanation.notes));
  }
  Real exact(dot_precision);
  mpfr_dot_product(operation, dot, exact);
  const ExactText text = exact_text(exact);
  std::tie(explanation.exact, explanation.exact_hex) = std::tie(text.decimal, text.hex);
  explanation.rounded = MpfrOracle(operation).round(exact).bits;
  if (const std::optional<Model>& model = claim.matrix.model) {
    explanation.model = describe(*model);
    const Numbers sums =
        modelled_sums(*model, ModelOperands(operation, *model, dot), &explanation.steps);
    explanation.modelled = modelled_codes(operation, *model, dot, sums)[0];
    return explanation;
  }
  const Numbers a = decoded(operation.input, dot.a);
  const Numbers b = decoded(operation.second_input, dot.b);
  for (size_t k = 0; k < length; ++k)
    explanation.steps.push_back({ModelStep::product, k, a[k] * b[k], a[k] * b[k]});
  return explanation;
}

ArrayExplanation explain_row(const Operation& operation, const Claim& claim,
                             const std::vector<std::string>& values) {
  const std::optional<size_t> columns = columns_for(operation, values.size(), false);
  if (!columns)
    throw UsageError(fmt::format("no row of {} has {}. It takes: {}", operation.text(),
                                 counted(values.size(), "value"), array_names(operation, false)));
  ArrayExplanation explanation{operation, {{1, *columns}, {}}};
  Exchange& call = explanation.call;
  auto value = values.begin();
  for (const Array& array : arrays_of(operation, call.sides)) {
    for (uint32_t& code : call.codes.emplace_back(array.is_output ? 0 : array.sides.size()))
      code = static_cast<uint32_t>(read_value(*value++, *array.format, explanation.notes));
  }
  if (operation.function->family == Family::quantisation) {
    for (const ScaleRule& rule : known_rules(operation)) {
      Claim other;
      other.arrays.rule = rule;
      answer_arrays(operation, other, OracleChoice::mpfr, call);
      explanation.by_rule.emplace_back(rule, call.codes[Places(operation).scales][0]);
    }
  }
  answer_arrays(operation, claim, OracleChoice::mpfr, call);
  return explanation;
}

}  // namespace everybit
