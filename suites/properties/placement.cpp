#include "suites/properties/placement.hpp"

#include <fmt/core.h>
#include <rapidcheck.h>

#include <numeric>

namespace everybit {
namespace {

/// One call: which of the pool's cases, and where the arrays start.
struct Placement {
  std::vector<size_t> picks;
  size_t offset = 0;
};

enum Fault { out_of_bounds, unwritten_output, nondeterministic, position_dependent, fault_count };
using Findings = std::array<std::string, fault_count>;

/// Shorter than the vectors of any framework.
constexpr size_t short_call = 7;

/// Zero to a few vectors, then both sides of each larger width and unrolling.
std::vector<size_t> lengths_to_try(const Bench& bench) {
  std::vector<size_t> lengths(68);
  std::iota(lengths.begin(), lengths.end(), 0);
  for (size_t width = 128; width <= 4096; width *= 2) {
    lengths.insert(lengths.end(), {width * 3 / 4, width - 1, width, width + 1});
  }
  if (bench.cost == CallCost::compiled) lengths = {short_call, 67};
  for (size_t& length : lengths) length *= bench.claim.multiple_of;
  std::erase_if(lengths, [&](size_t length) { return length > bench.kernel.batch_length(); });
  return lengths;
}

class PlacementSearch {
 public:
  PlacementSearch(const Bench& bench, const Pool& pool, std::vector<Observation>& different)
      : bench_(bench),
        pool_(pool),
        different_(different),
        unit_(bench.claim.multiple_of),
        is_random_(bench.operation.is_random()) {}

  void attempt(const Placement& placement) {
    ++calls_;
    const Findings found = examine(placement, true);
    for (size_t fault = 0; fault < fault_count; ++fault) {
      if (!found[fault].empty() && findings_[fault].empty())
        findings_[fault] = shrunk(placement, fault, found[fault]);
    }
  }

  /// A kernel that differs between two long calls has no baseline to be compared with.
  void repeat_baseline() {
    const std::vector<Observation> again = bench_.call_in_batches(pool_.cases);
    for (size_t i = 0; i < again.size(); ++i) {
      if (!differs(i, again[i], pool_.baseline[i])) continue;
      different_.push_back(again[i]);
      if (findings_[nondeterministic].empty())
        findings_[nondeterministic] = repeat_text(pool_.baseline[i], again[i], "a long call");
    }
  }

  std::vector<Property> properties() const {
    const Claim& claim = bench_.claim;
    std::vector<Property> found = {
        {"writes-only-its-outputs", true, calls_, findings_[out_of_bounds], "out-of-bounds"},
        {"writes-every-output", true, calls_, findings_[unwritten_output], "unwritten-output"}};
    if (is_random_) return found;
    found.push_back({"same-on-a-repeat", !claim.measure, calls_, findings_[nondeterministic],
                     "nondeterministic"});
    if (findings_[nondeterministic].empty()) {
      found.push_back({"same-at-any-position", !claim.measure && !claim.position_dependent, calls_,
                       findings_[position_dependent], "position-dependent"});
    }
    return found;
  }

 private:
  bool differs(size_t pick, const Observation& one, const Observation& other) const {
    if (one == other || is_random_ || one.is_unwritten || other.is_unwritten ||
        is_open(pool_.answers[pick].expectation()))
      return false;
    const Format& output = bench_.operation.output;
    return one.flags != other.flags || !decode(output, one.actual).is_nan() ||
           !decode(output, other.actual).is_nan();
  }

  std::string result_text(const Observation& seen) const {
    return bench_.output_text(seen.actual) +
           (bench_.claim.flags ? " raising " + flags_text(seen.flags) : "");
  }

  std::string repeat_text(const Observation& first, const Observation& second,
                          const std::string& call) const {
    return fmt::format("{} gave {} and then {} in {} that was repeated",
                       bench_.input_text(first.operands), result_text(first), result_text(second),
                       call);
  }

  Findings examine(const Placement& placement, bool keeps_results) {
    std::vector<Operands> cases;
    cases.reserve(placement.picks.size());
    for (const size_t pick : placement.picks) cases.push_back(pool_.cases[pick]);
    const CallResult result = bench_.call(cases, placement.offset);
    const auto call_text = [&] {
      return fmt::format(
          "a call of length {}{}", cases.size(),
          placement.offset == 0 ? "" : fmt::format(" at offset {}", placement.offset));
    };
    Findings found;
    if (result.wrote_outside) found[out_of_bounds] = call_text() + " wrote outside its outputs";
    for (size_t i = 0; i < cases.size(); ++i) {
      const Observation& seen = result.observations[i];
      const Observation& usual = pool_.baseline[placement.picks[i]];
      if (seen.has_result_of(usual) && !seen.is_unwritten) continue;
      if (keeps_results && !seen.has_result_of(usual)) different_.push_back(seen);
      if (seen.is_unwritten && found[unwritten_output].empty()) {
        found[unwritten_output] = fmt::format("{} left output {} unwritten, for {}", call_text(), i,
                                              bench_.input_text(seen.operands));
      }
      if (!differs(placement.picks[i], seen, usual) || !found[nondeterministic].empty() ||
          !found[position_dependent].empty())
        continue;
      const Observation again = bench_.call(cases, placement.offset).observations[i];
      if (again != seen) {
        found[nondeterministic] = repeat_text(seen, again, call_text());
      } else {
        found[position_dependent] = fmt::format(
            "{} gave {} at index {} of {}, and {} in a long call", bench_.input_text(seen.operands),
            result_text(seen), i, call_text(), result_text(usual));
      }
    }
    return found;
  }

  /// Aligned first, then each short window at either end, then one unit shorter.
  std::vector<Placement> smaller(const Placement& placement) const {
    std::vector<Placement> candidates;
    if (placement.offset > 0) candidates.push_back({placement.picks, 0});
    const auto length = static_cast<ptrdiff_t>(placement.picks.size());
    const auto unit = static_cast<ptrdiff_t>(unit_);
    const auto keep = [&](ptrdiff_t first, ptrdiff_t count) {
      candidates.push_back(
          {{placement.picks.begin() + first, placement.picks.begin() + first + count},
           placement.offset});
    };
    for (ptrdiff_t first = 0; first < std::min(length, 64 * unit) && length > unit; first += unit)
      keep(first, unit);
    for (ptrdiff_t count = unit; count < length;
         count = count < 68 * unit ? count + unit : count * 2) {
      keep(length - count, count);
      keep(0, count);
      keep(count, length - count);
    }
    return candidates;
  }

  std::string shrunk(const Placement& placement, size_t fault, std::string text) {
    const auto tree = rc::shrinkable::shrinkRecur(placement, [&](const Placement& larger) {
      return rc::seq::fromContainer(smaller(larger));
    });
    rc::shrinkable::findLocalMin(tree, [&](const Placement& candidate) {
      const std::string found = examine(candidate, false)[fault];
      if (!found.empty()) text = found;
      return !found.empty();
    });
    return text;
  }

  const Bench& bench_;
  const Pool& pool_;
  std::vector<Observation>& different_;
  size_t unit_;
  bool is_random_;
  Findings findings_;
  uint64_t calls_ = 0;
};

}  // namespace

std::vector<Property> check_placement(const Bench& bench, const Pool& pool,
                                      std::vector<Observation>& different) {
  PlacementSearch search(bench, pool, different);
  search.repeat_baseline();
  const std::vector<size_t> lengths = lengths_to_try(bench);
  const size_t unit = bench.claim.multiple_of;
  const bool is_thorough = bench.tier == Tier::full && !bench.calls_are_slow;
  const size_t size = pool.cases.size();

  // Each case alone, which is how a value reaches scalar tail code for certain.
  const bool is_native = bench.cost == CallCost::native;
  const size_t some = bench.calls_are_slow || bench.cost == CallCost::compiled ? 64 : 2048;
  const size_t alone = std::min(size, is_thorough && is_native ? size : some);
  for (size_t i = 0; i < alone; ++i) search.attempt({std::vector(unit, i * size / alone), 0});
  for (size_t first = 0; is_thorough && !is_native && first < size; first += short_call * unit) {
    Placement placement{std::vector<size_t>(short_call * unit)};
    for (size_t i = 0; i < placement.picks.size(); ++i) placement.picks[i] = (first + i) % size;
    search.attempt(placement);
  }

  // Each length in turn, then at random, with random offsets and neighbours.
  const auto any_pick = rc::gen::inRange<size_t>(0, size);
  const auto any_offset = rc::gen::inRange<size_t>(0, most_offset / unit + 1);
  const size_t rounds = is_thorough ? 12 : (bench.calls_are_slow ? 1 : 2);
  rc::Random random(bench.seed);
  for (size_t call = 0; call < rounds * lengths.size(); ++call) {
    const size_t length = lengths[call % lengths.size()];
    if (length > 256 * unit && call >= 2 * lengths.size())
      continue;  // Tail code is as well reached by short calls.
    // A long call takes a stride through the pool, which is cheaper to draw than each pick.
    const size_t start = any_pick(random.split()).value();
    const size_t stride = any_pick(random.split()).value() | 1;
    Placement placement{std::vector<size_t>(length),
                        call % 3 == 0 ? 0 : unit * any_offset(random.split()).value()};
    for (size_t i = 0; i < length; ++i) placement.picks[i] = (start + i * stride) % size;
    search.attempt(placement);
  }
  return search.properties();
}

}  // namespace everybit
