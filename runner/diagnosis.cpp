#include "runner/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/results/regions.hpp"
#include "harness/support/text.hpp"
#include "oracles/mpfr/numbers.hpp"
#include "suites/diagnosis/variant_judge.hpp"

namespace everybit {
namespace {

/// The first operands of an extent within one binade, in order of value.
std::pair<Bits, Bits> by_value(const Format& input, const Binade& binade, const Extent& extent) {
  return binade.at_first.negative && !input.is_integer() ? std::pair(extent.high, extent.low)
                                                         : std::pair(extent.low, extent.high);
}

std::string interval_text(const Format& input, Bits lowest, Bits highest) {
  const auto both = [&](Bits bits) {
    return fmt::format("{} ({})", short_text(input, bits), hex(input, bits));
  };
  return lowest == highest ? "at " + both(lowest)
                           : fmt::format("from {} to {}", both(lowest), both(highest));
}

/// Joins neighbouring binades that have any, and if that leaves many, all of one sign.
std::vector<FailingInterval> intervals_of(const Format& input, const RankedBinades& binades,
                                          bool of_failures) {
  constexpr size_t most_intervals = 12;
  for (const bool joins_all : {false, true}) {
    std::vector<FailingInterval> intervals;
    std::optional<std::pair<bool, bool>> open;
    for (const auto& [binade, statistics] : binades) {
      const Extent& extent =
          of_failures ? statistics->misses.failing : statistics->misses.mismatching;
      if (extent.is_empty() && !joins_all) open.reset();
      if (extent.is_empty()) continue;
      const auto [lowest, highest] = by_value(input, binade, extent);
      const std::pair kind(binade.at_first.negative, binade.at_first.is_nan());
      if (std::exchange(open, kind) != kind) intervals.push_back({lowest});
      intervals.back().highest = highest;
      intervals.back().count += of_failures ? statistics->failures() : statistics->mismatches();
    }
    if (intervals.size() <= most_intervals) return intervals;
  }
  return {};
}

/// Stretches of a function's inputs whose every failure has one and the same output.
std::vector<std::string> flat_stretches(const Operation& operation, const RankedBinades& binades) {
  constexpr size_t most_listed = 4;
  constexpr uint64_t shortest = 8;
  std::vector<std::pair<FailingInterval, Bits>> stretches;
  std::optional<Bits> open;
  for (const auto& [binade, statistics] : binades) {
    const Extent& outputs = statistics->misses.failing_outputs;
    const bool is_flat = outputs.low == outputs.high && binade.at_first.is_finite() &&
                         statistics->failures() > (*statistics)[Outcome::unwritten];
    if (!is_flat) {
      open.reset();
      continue;
    }
    const auto [lowest, highest] = by_value(operation.input, binade, statistics->misses.failing);
    if (std::exchange(open, outputs.low) != outputs.low)
      stretches.emplace_back(FailingInterval{lowest}, outputs.low);
    stretches.back().first.highest = highest;
    stretches.back().first.count += statistics->failures();
  }
  std::ranges::stable_sort(stretches, std::greater(),
                           [](const auto& stretch) { return stretch.first.count; });
  std::vector<std::string> findings;
  for (const auto& [interval, output] : stretches) {
    const bool is_finite = decode(operation.output, output).is_finite();
    if (findings.size() == most_listed || (is_finite && interval.count < shortest)) continue;
    findings.push_back(
        fmt::format("The output {} {} for {} {}", is_finite ? "goes flat at" : "is",
                    short_text(operation.output, output), counted(interval.count, "input"),
                    interval_text(operation.input, interval.lowest, interval.highest)));
  }
  return findings;
}

/// An activation that vanishes to the left, and is more than 2 ULP off there.
std::optional<std::string> lost_tail(const Operation& operation, const RankedBinades& binades) {
  constexpr std::array<std::string_view, 6> names = {"gelu",    "gelu_tanh", "silu",
                                                     "sigmoid", "mish",      "softplus"};
  const std::string_view name = operation.function->name;
  if (std::ranges::count(names, name) == 0) return std::nullopt;
  RankedBinades tail;
  double worst = 0;
  for (const auto& [binade, statistics] : binades) {
    const Value& first = binade.at_first;
    if (!first.is_finite_nonzero() || !first.negative || first.exponent() < 1 ||
        statistics->max_error() <= 2)
      continue;
    tail.push_back({binade, statistics});
    worst = std::max(worst, statistics->max_error());
  }
  const std::vector<FailingInterval> found = intervals_of(operation.input, tail, true);
  // Its far end is wholly lost, where other errors stay a few ULP.
  if (found.empty() || worst < std::ldexp(1, operation.output.fraction_bits - 1))
    return std::nullopt;
  const double size = std::abs(
      std::strtod(exact_result(operation, {found.back().highest}).decimal.c_str(), nullptr));
  const bool may_cancel = name.starts_with("gelu") && size > 0x1p-24;
  return fmt::format(
      "It loses the negative tail, by up to {:.3g} ULP: {} are wrong {}, where the exact value is "
      "at most {:.2g} in size{}",
      worst, counted(found[0].count, "output"),
      interval_text(operation.input, found[0].lowest, found.back().highest), size,
      may_cancel ? fmt::format(". That is where 1 + {} cancels", name == "gelu" ? "erf" : "tanh")
                 : "");
}

/// What says how to call the kernel, and promises nothing.
Claim without_promises(const Claim& claim) {
  Claim plain;
  std::tie(plain.domain, plain.multiple_of, plain.flags, plain.never_inexact) =
      std::tie(claim.domain, claim.multiple_of, claim.flags, claim.never_inexact);
  return plain;
}

/// For a hypothesis that a claim and an operation can say, and that missed nothing.
std::string claim_from_causes(const Check& check, const Hypothesis& hypothesis) {
  const Variant variant(check.operation, hypothesis.words);
  const bool can_be_said =
      !variant.narrowed_to && !variant.is_unfused && !variant.rounds_first_to &&
      variant.lost_nan == Variant::LostNan::kept &&
      (variant.stuck_at_zero | variant.stuck_at_one) == 0 && !check.claim.flags &&
      (!check.origin.is_scalar() || (variant.operation.input == check.operation.input &&
                                     variant.operation.output == check.operation.output));
  if (!can_be_said) return "";
  Claim claim = claim_on_model(check.operation, check.claim, hypothesis);
  claim.multiple_of = check.claim.multiple_of;
  if (variant.flushes_inputs) claim.flush_inputs = Flush::may;
  if (variant.flushes_outputs) claim.flush_outputs = Flush::may;
  claim.any_zero_sign = variant.loses_negative_zero;
  const std::string options = claim_options(claim, variant.operation);
  return variant.operation == check.operation ? options : variant.operation.text() + " " + options;
}

/// Whether no error limit can allow some outcome here.
bool is_beyond_limits(const Statistics& statistics) {
  using enum Outcome;
  return statistics.failures() > statistics[wrong_value] + statistics[zero_sign] +
                                     statistics[nan_bits] + statistics[not_flushed];
}

/// The largest error as the limit. Where a wrong class bars that, the widest domain without one.
std::string claim_from_errors(const Check& check, const RankedBinades& binades,
                              const Statistics& total) {
  Claim claim = without_promises(check.claim);
  Statistics judged = total;
  if (is_beyond_limits(total)) {
    judged = {};
    Statistics stretch;
    Interval span;
    for (const auto& [binade, statistics] : binades) {
      if (is_beyond_limits(*statistics) || binade.at_first.is_nan() ||
          (*statistics)[Outcome::outside_domain] > 0) {
        stretch = {};
        continue;
      }
      const auto [lowest, highest] =
          by_value(check.operation.input, binade, {binade.first, binade.last});
      if (stretch.inputs() == 0)
        span.low = static_cast<double>(decode(check.operation.input, lowest).number());
      span.high = static_cast<double>(decode(check.operation.input, highest).number());
      stretch.merge(*statistics);
      // A domain that ends at one zero holds the other too.
      if (stretch.inputs() - stretch[Outcome::open] > judged.inputs() - judged[Outcome::open] &&
          span.low != 0 && span.high != 0)
        std::tie(judged, claim.domain) = std::pair(stretch, span);
    }
  }
  const bool is_hopeless =
      check.operation.arity() > 1 || check.operation.input.is_integer() || judged.inputs() == 0;
  if (check.operation.function->is_boolean() || (is_beyond_limits(total) && is_hopeless)) {
    claim = without_promises(check.claim);
    claim.measure = true;
    return claim_options(claim, check.operation);
  }
  claim.flush_inputs = std::min(check.claim.flush_inputs, Flush::may);
  claim.flush_outputs = std::min(check.claim.flush_outputs, Flush::may);

  claim.any_zero_sign = judged[Outcome::zero_sign] > 0 || check.claim.any_zero_sign;
  if (judged[Outcome::wrong_value] + judged[Outcome::within_claim] > 0) {
    const double above = judged.max_error() * (1 + 0x1p-40) +
                         (check.operation.function->is_evaluated() ? 0x1p-15 : 0);
    const double digit = std::pow(10, std::floor(std::log10(above)) - 2);
    claim.limits.ulp = std::stod(fmt::format("{:.3g}", std::ceil(above / digit) * digit));
  }
  return claim_options(claim, check.operation);
}

Diagnosis of_properties(const CheckResult& result) {
  Diagnosis diagnosis;
  for (const Property& property : result.properties) {
    if (property.holds()) continue;
    diagnosis.findings.push_back(
        fmt::format("The kernel breaks {}: {}", property.name, property.counterexample));
    if (!property.cause.empty() && std::ranges::count(diagnosis.causes, property.cause) == 0)
      diagnosis.causes.push_back(property.cause);
  }
  if (diagnosis.findings.empty()) return {};
  diagnosis.summary = diagnosis.findings.front() + ".";
  diagnosis.findings.erase(diagnosis.findings.begin());
  return diagnosis;
}

std::string without_a_cause(const Statistics& total, const Claim& claim) {
  const auto& classes = total.misses.by_class;
  const auto* most = std::ranges::max_element(classes);
  constexpr std::array<std::string_view, 6> places = {"",
                                                      "at a tie",
                                                      "among subnormals",
                                                      "at overflow or infinity",
                                                      "in the sign of a zero",
                                                      "a matter of NaN"};
  const std::string_view place = places[static_cast<size_t>(most - classes.begin())];
  std::string text = total.failures() == 0 && !claim.measure
                         ? "The errors are within the claim, and follow no model that was tried."
                         : "No model that was tried explains the outputs.";
  if (total.mismatches() == 0) return "The values are right, and break the claim in another way.";
  if (*most == total.mismatches() && !place.empty())
    text += fmt::format(" Every mismatch is {}.", place);
  return text;
}

}  // namespace

Diagnosis diagnose(const Check& check, const Finished& finished, const CheckResult& result) {
  const Statistics& total = result.statistics;
  if (check.suite == Suite::properties) {
    Diagnosis diagnosis = of_properties(result);
    if (!diagnosis.summary.empty() && total.failures() > 0)
      diagnosis.intervals = intervals_of(
          check.operation.input, ranked_binades(check.operation.input, finished.tally), true);
    if (!diagnosis.summary.empty() || result.violations() == 0) return diagnosis;
  }
  if (check.replay || total.mismatches() + total.failures() == 0) return {};
  const Hypothesis& hypothesis = finished.pilot.hypothesis;
  const uint64_t unexplained = finished.tally.unexplained;
  const uint64_t to_explain =
      total.mismatches() - (hypothesis.is_within_limits ? total[Outcome::within_claim] : 0);
  Diagnosis diagnosis{{}, total.mismatches(), without_a_cause(total, check.claim)};
  if (check.suite == Suite::properties)
    diagnosis.summary =
        "Some values break the claim. The check of this kernel's values looks for the cause.";
  if (const uint64_t unwritten = total[Outcome::unwritten]; unwritten > 0) {
    diagnosis = {{"unwritten-output"},
                 total.mismatches() - unwritten,
                 fmt::format("The kernel left {} unwritten.", counted(unwritten, "output"))};
  } else if (!hypothesis.words.empty() &&
             unexplained * Hypothesis::explained_per_miss <= to_explain && to_explain > 0) {
    std::vector<std::string> phrases;
    for (const std::string& word : hypothesis.words) {
      diagnosis.causes.push_back(cause_name(word));
      phrases.push_back(cause_phrase(word));
    }
    diagnosis.unexplained = unexplained;
    diagnosis.summary = fmt::format(
        "The kernel {}. {} explains {}.", fmt::join(phrases, ", and "),
        hypothesis.is_within_limits ? "To within the error limit, that" : "That",
        unexplained == 0 ? "every output" : "all but " + counted(unexplained, "output"));
    if (unexplained == 0) diagnosis.conforms_under = claim_from_causes(check, hypothesis);
  }
  const RankedBinades binades = ranked_binades(check.operation.input, finished.tally);
  diagnosis.intervals = intervals_of(check.operation.input, binades, total.failures() > 0);
  if (check.operation.function->family == Family::function && check.operation.arity() == 1) {
    diagnosis.findings = flat_stretches(check.operation, binades);
    if (const std::optional<std::string> tail = lost_tail(check.operation, binades))
      diagnosis.findings.insert(diagnosis.findings.begin(), *tail);
  }
  if (diagnosis.causes.empty() && !diagnosis.findings.empty())
    diagnosis.summary += " " + diagnosis.findings[0] + ".";
  if (diagnosis.conforms_under.empty() && total[Outcome::unwritten] == 0)
    diagnosis.conforms_under = claim_from_errors(check, binades, total);
  if (total.failures() == 0) diagnosis.conforms_under.clear();
  return diagnosis;
}

}  // namespace everybit
