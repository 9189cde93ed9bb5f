#include "reports/gate/baseline.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/support/names.hpp"
#include "harness/support/text.hpp"
#include "reports/wording.hpp"

namespace everybit {
namespace {

bool is_whole(const CheckResult& check) { return check.operation && check.reason.empty(); }

Yardstick yardstick_of(const Environment& environment, const CheckResult& check) {
  const Operation& operation = *check.operation;
  const bool is_random = operation.is_random();
  const auto broken = std::ranges::count_if(check.properties, &Property::fails);
  return {check.id,
          check.target,
          check.suite,
          operation.text(),
          std::string(operation.function->definition()),
          claim_text(check.claim, operation),
          std::string(name_of(check.verdict, verdict_names)),
          check.tier.value_or(environment.tier),
          check.seed.value_or(environment.seed),
          environment.suite_version,
          check.exhaustive,
          is_random ? "" : digest_text(check),
          is_random ? std::max(std::ceil(worst_error(check)), 1.0) : worst_error(check),
          check.violations() + static_cast<uint64_t>(broken),
          wrong_classes(check)};
}

/// The words of a claim that choose the inputs, or change how errors are measured.
std::vector<std::string> scope_of(const Yardstick& yardstick) {
  static const std::set<std::string> keys = {
      "domain",     "flush-inputs",  "flush-outputs", "flags", "multiple-of", "shape",     "layout",
      "accumulate", "promote-every", "model",         "tosa",  "length",      "scale-rule"};
  std::vector<std::string> words = split(yardstick.claim, " ");
  std::erase_if(words, [](const std::string& word) {
    return !keys.contains(word.substr(0, word.find('=')));
  });
  return words;
}

bool ask_the_same(const Yardstick& then, const Yardstick& now) {
  return then.definition == now.definition && scope_of(then) == scope_of(now);
}

/// Why the two were not given the same inputs, or nothing.
std::string other_inputs(const Yardstick& then, const Yardstick& now) {
  std::vector<std::string> parts;
  const auto compare = [&](std::string_view what, const auto& was, const auto& is) {
    if (was != is) parts.push_back(fmt::format("the {} was {} and is {}", what, was, is));
  };
  compare("definition", then.definition, now.definition);
  if (scope_of(then) != scope_of(now)) compare("claim", then.claim, now.claim);
  compare("suite version", then.suite_version, now.suite_version);
  if (!then.exhaustive || !now.exhaustive) {
    compare("tier", then.tier, now.tier);
    compare("seed", then.seed, now.seed);
  }
  const auto coverage = [](const Yardstick& one) {
    return std::string(one.exhaustive ? "exhaustive" : "sampled");
  };
  if (parts.empty()) compare("sweep", coverage(then), coverage(now));
  return fmt::format("{}", fmt::join(parts, ", and "));
}

/// A sweep of every input bounds any sample. Nor may a new seed wash out a known regression.
bool bounds(const Yardstick& then, const Yardstick& now) {
  return other_inputs(then, now).empty() ||
         (ask_the_same(then, now) &&
          (then.exhaustive || (then.regressed && then.tier == now.tier)));
}

/// Whether the second is worse than the first in each respect.
struct Worsening {
  bool in_verdict;
  bool in_error;
  bool in_classes;
  bool in_violations;

  Worsening(const Yardstick& first, const Yardstick& second)
      : in_verdict(first.claim == second.claim && first.violations == 0 && second.violations > 0),
        in_error(resolved(second.worst_error) > resolved(first.worst_error)),
        in_classes(second.wrong_classes > first.wrong_classes),
        in_violations(first.claim == second.claim && second.violations > first.violations) {}

  bool any() const { return in_error || in_classes || in_violations; }
};

std::string movement_text(const Worsening& moved, const Yardstick& then, const Yardstick& now,
                          bool is_of_sums) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view what, const std::string& from, const std::string& to) {
    parts.push_back(fmt::format("{} went from {} to {}", what, from, to));
  };
  if (moved.in_verdict) add("the verdict", then.verdict, now.verdict);
  if (moved.in_error)
    add("the worst error", ulp_text(then.worst_error),
        ulp_text(now.worst_error) + (is_of_sums ? " units of 2^-24 S" : " ULP"));
  if (moved.in_classes)
    add("outputs of the wrong class", with_commas(then.wrong_classes),
        with_commas(now.wrong_classes));
  if (moved.in_violations && !moved.in_verdict)
    add("violations", with_commas(then.violations), with_commas(now.violations));
  return fmt::format("{}", fmt::join(parts, ", and "));
}

Standing standing_of(const Yardstick& then, const Yardstick& now, bool is_of_sums) {
  const std::string difference = other_inputs(then, now);

  Worsening worse(then, now);
  // Aimed inputs repeat, so their counts say nothing against a sweep's, unless that had none.
  worse.in_classes &= difference.empty() || then.wrong_classes == 0;
  worse.in_violations &= difference.empty() || worse.in_verdict;
  if (bounds(then, now) && worse.any()) {
    Standing standing{Change::regressed, movement_text(worse, then, now, is_of_sums)};
    if (then.regressed) standing.reason += ", as an earlier run found too";
    if (!difference.empty()) standing.reason += fmt::format(" ({})", difference);
    // A waiver of a new failure covers its being new.
    if (then.violations > 0 || now.violations == 0) standing.faults.emplace_back("regressed");
    if (worse.in_classes && now.violations == 0) standing.faults.emplace_back("wrong-class");
    return standing;
  }
  if (!difference.empty()) return {Change::other_inputs, difference};
  if (const Worsening better(now, then); better.any())
    return {Change::improved, movement_text(better, then, now, is_of_sums)};
  if (then.digest != now.digest)
    return {Change::changed, "some outputs have other bits, and are no worse"};
  return then.regressed ? Standing{Change::improved, "the regression is gone"} : Standing{};
}

bool sets_a_yardstick(const CheckResult& check) {
  return is_whole(check) && (!check.standing || (check.standing->change != Change::regressed &&
                                                 check.standing->faults.empty()));
}

/// Leaves those that must outlive this run's check.
void update(std::vector<Yardstick>& yardsticks, const CheckResult& check, const Yardstick& now) {
  // A new seed every night must not make the results grow without end.
  constexpr size_t most_samples = 4;
  for (Yardstick& then : yardsticks) {
    if (bounds(then, now) && (now.exhaustive || !then.exhaustive || !then.regressed))
      then.regressed = standing_of(then, now, check.is_of_sums()).change == Change::regressed;
  }
  if (!sets_a_yardstick(check)) return;
  std::map<std::string, size_t> by_tier;
  std::vector<Yardstick> kept;
  for (Yardstick& then : yardsticks) {
    if (!other_inputs(then, now).empty() &&
        (then.regressed || ++by_tier[then.exhaustive ? "" : then.tier] <= most_samples))
      kept.push_back(std::move(then));
  }
  yardsticks = std::move(kept);
}

CheckResult vanished(const Yardstick& yardstick, const Results& results) {
  CheckResult check;
  std::tie(check.id, check.target, check.suite) =
      std::tie(yardstick.id, yardstick.target, yardstick.suite);
  check.reason = "the baseline has it, and this run does not";
  if (!results.environment.targets.contains(check.target)) check.reason += ", nor its target";
  check.standing = {Change::missing, check.reason, {"missing"}};
  return check;
}

}  // namespace

double worst_error(const CheckResult& check) {
  if (!check.is_of_sums()) return check.max_ulp();
  // Cancellation makes a product's error in ULP a matter of chance.
  double worst = 0;
  for (const CurvePoint& point : check.tensors.curve) worst = std::max(worst, point.worst);
  return worst;
}

uint64_t wrong_classes(const CheckResult& check) {
  using enum Outcome;
  return check.statistics[wrong_class] + check.statistics[stray_bits] + check.statistics[unwritten];
}

Baseline::Baseline(const Results& earlier, bool fails_on_change)
    : fails_on_change_(fails_on_change) {
  for (const Yardstick& carried : earlier.gate.carried) yardsticks_[carried.id].push_back(carried);
  for (const CheckResult& check : earlier.checks) {
    if (!sets_a_yardstick(check)) continue;
    std::vector<Yardstick>& known = yardsticks_[check.id];
    known.insert(known.begin(), yardstick_of(earlier.environment, check));
  }
}

void Baseline::judge(const Environment& environment, CheckResult& check) const {
  const auto found = yardsticks_.find(check.id);
  check.standing.reset();
  if (check.was_stopped || !check.operation) return;
  if (found == yardsticks_.end()) {
    if (check.verdict != Verdict::skipped) check.standing = {Change::added};
  } else if (check.verdict == Verdict::skipped) {
    check.standing = {Change::missing, "it is now skipped: " + check.reason, {"missing"}};
  } else if (!check.reason.empty()) {
    check.standing = {Change::regressed, "it now ends in an error"};
  } else {
    const Yardstick now = yardstick_of(environment, check);
    const auto rank = [](const Standing& standing) {
      return standing.change == Change::regressed
                 ? 2
                 : (standing.change == Change::other_inputs ? 0 : 1);
    };
    bool has_other_bits = false;
    for (const Yardstick& then : found->second) {
      Standing standing = standing_of(then, now, check.is_of_sums());
      if (!check.standing || rank(standing) > rank(*check.standing))
        check.standing = std::move(standing);
      has_other_bits |= then.digest != now.digest && other_inputs(then, now).empty();
    }
    if (fails_on_change_ && has_other_bits) check.standing->faults.emplace_back("changed");
  }
}

void Baseline::finish(Results& results) const {
  std::map<std::string_view, const CheckResult*> tonight;
  for (const CheckResult& check : results.checks) tonight[check.id] = &check;
  Gate& gate = results.gate;
  gate.carried.clear();
  gate.vanished.clear();
  gate.is_unrelated = true;
  for (auto [id, yardsticks] : yardsticks_) {
    const auto found = tonight.find(id);
    const Yardstick& any = yardsticks.front();
    gate.is_unrelated &=
        !results.environment.targets.contains(any.target) && !tonight.contains(any.target);
    if (found == tonight.end()) {
      if (results.environment.filter.keeps(id, any.target, any.suite, any.operation))
        gate.vanished.push_back(vanished(any, results));
    } else if (is_whole(*found->second)) {
      update(yardsticks, *found->second, yardstick_of(results.environment, *found->second));
    }
    gate.carried.insert(gate.carried.end(), yardsticks.begin(), yardsticks.end());
  }
  gate.is_unrelated &= gate.vanished.empty();
}

}  // namespace everybit
