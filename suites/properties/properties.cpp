#include "suites/properties/properties.hpp"

#include <algorithm>
#include <cstring>

#include "suites/case_inputs.hpp"
#include "suites/properties/bias.hpp"
#include "suites/properties/laws.hpp"
#include "suites/properties/placement.hpp"

namespace everybit {
namespace {

template <class Element>
void sort_and_deduplicate(std::vector<Element>& elements) {
  std::ranges::sort(elements);
  elements.erase(std::unique(elements.begin(), elements.end()), elements.end());
}

/// Every input where there are at most 2^16, and otherwise the smoke tier's with those related.
Pool make_pool(const Bench& bench) {
  const Operation& operation = bench.operation;
  const bool takes_all = operation.space_bits() <= (bench.tier == Tier::smoke ? 12 : 16);
  const auto inputs =
      make_inputs(operation, takes_all ? Tier::quick : Tier::smoke, bench.seed, false);
  Pool pool;
  for (uint64_t index = 0; index < inputs->count(); ++index) {
    const Operands operands = pool.cases.emplace_back(case_of(*inputs, operation.arity(), index));
    if (!takes_all)
      std::ranges::copy(related_cases(operation, operands), std::back_inserter(pool.cases));
  }
  // Evenly through a domain too, which may be narrower than the gaps between aimed inputs.
  if (const std::optional<Interval> domain = bench.claim.domain; domain && !takes_all) {
    constexpr int steps = 1024;
    MpfrOracle nearest(parse_operation("convert:fp64:" + operation.input.name));
    const auto pattern_at = [&](int step) {
      const double low = std::max(domain->low, -0x1p200);
      return nearest
          .answer({std::bit_cast<Bits>(low + (std::min(domain->high, 0x1p200) - low) / steps *
                                                 (step % (steps + 1)))})
          .bits;
    };
    for (int step = 0; step <= steps; ++step) {
      Operands& operands = pool.cases.emplace_back();
      for (size_t i = 0; i < operation.function->arity; ++i)
        operands[i] = pattern_at(step * static_cast<int>(1 + 36 * i));
    }
  }
  std::erase_if(pool.cases,
                [&](const Operands& operands) { return !bench.is_in_domain(operands); });
  sort_and_deduplicate(pool.cases);
  pool.baseline = bench.call_in_batches(pool.cases);
  pool.answers =
      bench.answers(operation.with_rounding(
                        operation.rounding == Rounding::sr ? Rounding::rtz : operation.rounding),
                    pool.cases);
  return pool;
}

Tally judge_observations(const Bench& bench, const std::vector<Observation>& observations) {
  const int bytes = bench.operation.output.bytes();
  std::vector<Operands> cases;
  std::vector<uint8_t> flags;
  std::vector<Bits> words(observations.size());
  std::vector<Bits> repeated(observations.size());
  const Bits fill = Call().fill_word(bytes);
  with_word_of(bytes, [&]<class Stored>(Stored) {
    for (const Observation& seen : observations) {
      const auto first = static_cast<Stored>(seen.actual);
      const auto second = static_cast<Stored>(seen.is_unwritten ? ~fill : seen.actual);
      std::memcpy(reinterpret_cast<Stored*>(words.data()) + cases.size(), &first, sizeof first);
      std::memcpy(reinterpret_cast<Stored*>(repeated.data()) + cases.size(), &second,
                  sizeof second);
      cases.push_back(seen.operands);
      flags.push_back(seen.flags);
    }
  });
  const ListedInputs inputs(cases);
  const std::unique_ptr<Judge> judge =
      make_judge(bench.operation, bench.claim, inputs, bench.oracle);
  judge->add({0, cases.size(), words.data(), bench.claim.flags ? flags.data() : nullptr, fill,
              [&]() -> const void* { return repeated.data(); }});
  return judge->finish();
}

}  // namespace

Tally check_properties(const Bench& bench) {
  const Pool pool = make_pool(bench);
  if (pool.cases.empty()) return {};
  std::vector<Observation> observations = pool.baseline;
  std::vector<Property> properties = check_placement(bench, pool, observations);
  std::ranges::copy(check_laws(bench, pool), std::back_inserter(properties));
  if (bench.operation.is_random()) {
    if (Property bias = check_bias(bench); bias.tried > 0) properties.push_back(std::move(bias));
  }
  sort_and_deduplicate(observations);
  Tally tally = judge_observations(bench, observations);
  tally.properties = properties;
  return tally;
}

}  // namespace everybit
