#include "runner/files/latency.hpp"

#include <fmt/core.h>

#include "harness/judge/tally.hpp"
#include "harness/support/text.hpp"

namespace everybit {

std::string Latency::text() const {
  return fmt::format(
      "from here on, each result belongs to the operands {} {}. That is a pipeline's latency, or a "
      "line lost or added, and not wrong arithmetic",
      counted(static_cast<uint64_t>(std::abs(lag)), "case"), lag > 0 ? "before" : "after");
}

std::optional<Latency> find_latency(const Format& format, std::vector<Bits> actual,
                                    std::vector<Bits> expected, Bits allowed_steps) {
  constexpr int longest = 64;
  for (std::vector<Bits>* words : {&actual, &expected})
    std::ranges::replace_if(
        *words, [&](Bits bits) { return decode(format, bits).is_nan(); }, ~Bits{0});
  const auto differs = [&](size_t given, size_t right) {
    const auto [low, high] = std::minmax(actual[given], expected[right]);
    return high - low > allowed_steps << format.padding_bits;
  };
  const size_t count = actual.size();
  size_t first = 0;
  while (first < count && !differs(first, first)) ++first;
  const auto misses_at = [&](int lag, size_t most) {
    size_t misses = 0;
    for (size_t late = first + std::max(lag, 0), early = first + std::max(-lag, 0);
         std::max(late, early) < count && misses <= most; ++late, ++early)
      misses += differs(late, early) ? 1 : 0;
    return misses;
  };
  const size_t unshifted = misses_at(0, count);
  for (int lag = 1; lag <= longest; lag = lag > 0 ? -lag : 1 - lag) {
    // What a shift drops from the ends must not be all that it explains.
    const auto size = static_cast<size_t>(std::abs(lag));
    if (unshifted < 4 + 2 * size || count - first <= 4 * size) break;
    const size_t most = (unshifted - size) / Hypothesis::explained_per_miss;
    if (const size_t misses = misses_at(lag, most); misses <= most)
      return Latency{lag, first, misses == 0};
  }
  return std::nullopt;
}

std::optional<Latency> find_latency(const Operation& operation, const Claim& claim,
                                    const CaseBlock& block) {
  if (operation.is_random()) return std::nullopt;
  CaseBlock right = block;
  make_answerer(operation, claim, OracleChoice::vector)->answer(right.arrays());
  std::vector<Bits> actual;
  std::vector<Bits> expected;
  for (size_t place = 0; place < block.length; ++place) {
    actual.push_back(block.get(result_role, place));
    expected.push_back(right.get(result_role, place));
  }
  return find_latency(operation.output, actual, expected,
                      claim.limits.any() || claim.measure ? 4 : 0);
}

}  // namespace everybit
