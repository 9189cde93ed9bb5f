#include "python/engine/reference.hpp"

#include <fmt/format.h>

#include "harness/support/default_environment.hpp"
#include "harness/support/usage_error.hpp"
#include "harness/tensors/packing.hpp"
#include "harness/tensors/product_kernel.hpp"
#include "oracles/answers.hpp"
#include "oracles/array_answers.hpp"
#include "oracles/matrix/exact_product.hpp"
#include "oracles/matrix/modelled_product.hpp"
#include "runner/model_file.hpp"

namespace everybit::python {
namespace {

void answer_cases(const Operation& operation, const Claim& claim, size_t count,
                  const std::vector<Words>& arrays) {
  require_one_answer(operation);
  const size_t arity = operation.arity();
  AnswerArrays cases{count, {}, arrays.at(arity).data()};
  for (size_t i = 0; i < arity; ++i)
    require_fit(operation.operand_format(i), cases.operands[i] = arrays[i].data(), count);
  if (arrays.size() > arity + 1) cases.flags = static_cast<uint8_t*>(arrays.back().data());
  (cases.flags != nullptr ? make_reference(operation, claim)
                          : make_answerer(operation, claim, OracleChoice::vector))
      ->answer(cases);
}

void answer_tensors(const Operation& operation, const Claim& claim, Dimensions size,
                    const std::vector<Words>& arrays) {
  const std::vector<Array> tensors = tensors_of(operation, size);
  Exchange call{{size.m, size.k}, std::vector<Codes>(tensors.size())};
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].is_output) continue;
    for (const uint32_t code : call.codes[i] = load(tensors[i], arrays.at(i).data()))
      require_fit(*tensors[i].format, code);
  }
  if (operation.function->is_matrix()) {
    const Problem problem = problem_in(operation, size, call.codes);
    call.codes.back() =
        claim.matrix.model
            ? modelled_product(operation, *claim.matrix.model, problem)
            : ExactProduct(operation, problem, OracleChoice::vector, Floors(operation)).rounded;
  } else {
    answer_arrays(operation, claim, OracleChoice::vector, call);
  }
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].is_output) store(tensors[i], call.codes[i], arrays.at(i).data());
  }
}

}  // namespace

void answer(const std::string& operation, std::vector<std::string> claim, Dimensions size,
            const std::vector<Words>& arrays) {
  const DefaultEnvironment environment;
  for (std::string& word : claim) {
    if (word.starts_with("model="))
      word = "model=" + model_for_claim(word.substr(word.find('=') + 1));
  }
  const std::string text = fmt::format("{}", fmt::join(claim, " "));
  const Operation parsed = operation_under(operation, text);
  const Claim claimed = parse_claim(text, parsed);
  if (parsed.function->is_elementwise()) return answer_cases(parsed, claimed, size.k, arrays);
  answer_tensors(parsed, claimed, size, arrays);
}

}  // namespace everybit::python
