#include "oracles/answers.hpp"

#include <fmt/core.h>
#include "harness/judge/assessor.hpp"
#include "harness/judge/binade_order.hpp"
#include "harness/support/instruction_set.hpp"
#include "harness/support/usage_error.hpp"

namespace everybit {
namespace {

template <class Word>
class AnswerLanes final : public Answerer {
 public:
  AnswerLanes(const Operation& operation, const Claim& claim, OracleChoice oracle)
      : assessor_(operation, claim, oracle_maker<Word>(oracle)), operation_(operation) {}

  uint64_t answer(const AnswerArrays& arrays) override {
    uint64_t open = 0;
    for (size_t start = 0; start < arrays.count; start += BinadeOrder::longest) {
      AnswerArrays part{std::min(BinadeOrder::longest, arrays.count - start)};
      for (size_t i = 0; i < operation_.arity(); ++i)
        part.operands[i] = static_cast<const char*>(arrays.operands[i]) +
                           start * operation_.operand_format(i).bytes();
      part.results = static_cast<char*>(arrays.results) + start * operation_.output.bytes();
      part.flags = arrays.flags != nullptr ? arrays.flags + start : nullptr;
      open += order_.find(operation_.input, part.operands[0], part.count) ? answer_sorted(part)
                                                                          : answer_in_order(part);
    }
    return open;
  }

  Outcome judge(const Operands& operands, Bits actual, Flags flags) override {
    assessor_.assess(operands, actual, false, flags);
    return assessor_.outcome(0);
  }

 private:
  uint64_t answer_sorted(const AnswerArrays& arrays) {
    for (std::vector<Bits>& words : sorted_) words.resize(arrays.count);
    AnswerArrays sorted{
        arrays.count,
        {},
        sorted_[max_arity].data(),
        arrays.flags != nullptr ? reinterpret_cast<uint8_t*>(sorted_.back().data()) : nullptr};
    for (size_t i = 0; i < operation_.arity(); ++i) {
      order_.sort(operation_.operand_format(i).bytes(), arrays.operands[i], sorted_[i].data());
      sorted.operands[i] = sorted_[i].data();
    }
    const uint64_t open = answer_in_order(sorted);
    order_.unsort(operation_.output.bytes(), sorted.results, arrays.results);
    if (arrays.flags != nullptr) order_.unsort(1, sorted.flags, arrays.flags);
    return open;
  }

  uint64_t answer_in_order(const AnswerArrays& arrays) {
    uint64_t open = 0;
    for (size_t start = 0; start < arrays.count; start += max_stretch_length) {
      const size_t length = std::min(max_stretch_length, arrays.count - start);
      for (size_t i = 0; i < operation_.arity(); ++i) {
        with_word_of(operation_.operand_format(i).bytes(), [&]<class Stored>(Stored) {
          std::copy_n(static_cast<const Stored*>(arrays.operands[i]) + start, length,
                      operands_[i].data());
        });
      }
      for (size_t done = 0; done < length;) {
        OperandArrays<Word> rest{};
        for (size_t i = 0; i < max_arity; ++i) rest[i] = &operands_[i][done];
        const size_t count = assessor_.expect(rest, length - done, open);
        store(count, arrays, start + done);
        done += count;
      }
    }
    return open;
  }

  void store(size_t count, const AnswerArrays& arrays, size_t place) const {
    const Reference<Word>& reference = assessor_.reference();
    vectorised([&] {
      with_word_of(operation_.output.bytes(), [&]<class Stored>(Stored) {
        std::copy_n(reference.expected.begin(), count,
                    static_cast<Stored*>(arrays.results) + place);
      });
      if (arrays.flags == nullptr) return;
      std::transform(reference.traits.begin(), reference.traits.begin() + count,
                     arrays.flags + place, [](Traits traits) {
                       // SoftFloat, Arm and RISC-V raise the optional one.
                       return static_cast<uint8_t>(
                           (traits & all_flags) |
                           ((traits & trait::invalid_is_optional) != 0 ? flag_invalid : 0));
                     });
    });
  }

  std::array<Lanes<Word>, max_arity> operands_{};
  Assessor<Word> assessor_;
  const Operation& operation_;
  BinadeOrder order_;
  std::array<std::vector<Bits>, max_arity + 2> sorted_;  ///< The operands, results and flags.
};

}  // namespace

std::unique_ptr<Answerer> make_answerer(const Operation& operation, const Claim& claim,
                                        OracleChoice oracle) {
  if (operation.is_narrow())
    return std::make_unique<AnswerLanes<uint32_t>>(operation, claim, oracle);
  return std::make_unique<AnswerLanes<uint64_t>>(operation, claim, oracle);
}

Operation operation_under(std::string_view text, std::string_view claim) {
  const Operation plain = parse_operation(text);
  const std::optional<Profile> profile = parse_claim(claim, plain).profile;
  return profile ? parse_operation(text, *profile) : plain;
}

std::unique_ptr<Answerer> make_reference(const Operation& operation, Claim claim) {
  claim.domain.reset();
  claim.flags = operation.has_flags();
  return make_answerer(operation, claim, OracleChoice::vector);
}

void require_one_answer(const Operation& operation) {
  if (operation.is_random())
    throw UsageError("without bits=, stochastic rounding has no one answer");
}

void require_fit(const Format& format, Bits bits) {
  if ((bits & ~(low_bits(format.code_bits()) << format.padding_bits)) != 0)
    throw UsageError(fmt::format("{:#x} is not a bit pattern of {}", bits, format.name));
}

void require_fit(const Format& format, const void* words, size_t count) {
  if (format.code_bits() == 8 * format.bytes()) return;
  with_word_of(format.bytes(), [&]<class Stored>(Stored) {
    for (const Stored word : std::span(static_cast<const Stored*>(words), count))
      require_fit(format, word);
  });
}

}  // namespace everybit
