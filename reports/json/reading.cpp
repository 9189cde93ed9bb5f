#include <fmt/core.h>

#include <cstring>
#include <set>

#include "harness/support/files.hpp"
#include "harness/support/names.hpp"
#include "harness/support/text.hpp"
#include "reports/json/plain_records.hpp"
#include "reports/json/results_json.hpp"

namespace everybit {
namespace {

using nlohmann::json;

/// Null and absent fields leave the default.
template <class Value>
void take(const json& object, const char* key, Value& value) {
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return;
  // The library would cast it, whatever its size.
  if (std::is_integral_v<Value> && found->is_number_float())
    throw UsageError(fmt::format("'{}' is not an integer", key));
  found->get_to(value);
}

template <class Value>
void take(const json& object, const char* key, std::optional<Value>& value) {
  if (object.contains(key) && !object[key].is_null()) take(object, key, value.emplace());
}

const json& member(const json& object, const char* key) {
  static const json nothing;
  return object.contains(key) ? object[key] : nothing;
}

const std::string& text_in(const json& value) { return value.get_ref<const std::string&>(); }

template <class Record>
Record plain_record(const json& saved) {
  Record record;
  for_each_field(record, [&](const char* key, auto& field) { take(saved, key, field); });
  return record;
}

Bits bits_in(const json& value) {
  if (const std::optional<Bits> bits = parse_unsigned(text_in(value))) return *bits;
  throw UsageError(fmt::format("'{:.40}' is not a bit pattern", text_in(value)));
}

Outcome outcome_named(const std::string& name) {
  std::array<std::string_view, outcome_count> names;
  std::ranges::transform(outcome_texts, names.begin(), &OutcomeText::name);
  return parse_name<Outcome>("outcome", name, names);
}

Flags flags_in(const json& value) {
  for (Flags flags = 0; flags < 32; ++flags) {
    if (flags_text(flags) == text_in(value)) return flags;
  }
  throw UsageError(fmt::format("'{:.40}' are not flags", text_in(value)));
}

Statistics statistics_in(const json& saved) {
  Statistics statistics;
  for (const auto& [name, count] : saved.at("outcomes").items()) {
    if (!count.is_number_unsigned()) throw UsageError(fmt::format("'{:.40}' is not a count", name));
    count.get_to(statistics[outcome_named(name)]);
  }
  if (saved.at("error_range").is_null()) return statistics;
  // Only the mean is saved, which any count and its sum give.
  statistics.measured = 1;
  saved["error_range"].at(0).get_to(statistics.lowest_error);
  saved["error_range"].at(1).get_to(statistics.highest_error);
  take(saved, "max_steps", statistics.max_steps);
  double mean = 0;
  take(saved, "mean_error", mean);
  statistics.error_sum = std::llround(std::ldexp(mean, error_sum_fraction_bits));
  return statistics;
}

Operands operands_in(const json& saved, const Operation& operation) {
  Operands operands{};
  for (size_t i = 0; i < operation.arity(); ++i) operands[i] = bits_in(saved.at("inputs").at(i));
  return operands;
}

Example example_in(const json& saved, const Operation& operation) {
  Example example;
  example.tried = {saved.at("index"), operands_in(saved, operation), bits_in(saved.at("actual")),
                   outcome_named(saved.at("outcome"))};
  example.expected = bits_in(saved.at("expected"));
  take(saved, "violation", example.is_violation);
  take(saved, "exact", example.exact);
  take(saved, "exact_hex", example.exact_hex);
  take(saved, "error_ulp", example.error_ulp);
  take(saved, "replay", example.replay);
  if (saved.contains("expected_flags")) {
    example.expected_flags = flags_in(saved["expected_flags"]);
    example.tried.flags = flags_in(saved.at("actual_flags"));
  }
  return example;
}

void add_saved_cases(const json& saved, CheckResult& check) {
  const Operation& operation = *check.operation;
  if (!saved.at("worst").is_null()) check.worst = example_in(saved["worst"], operation);
  for (const json& example : saved.at("examples"))
    check.examples.push_back(example_in(example, operation));
  for (const json& open : saved.at("open_cases"))
    check.open_cases.push_back(
        {open.at("case"),
         {open.at("inputs"), bits_in(open.at("lowest")), bits_in(open.at("highest"))}});
  for (const json& region : saved.at("regions"))
    check.regions.push_back(
        {bits_in(region.at("from")), bits_in(region.at("to")), statistics_in(region)});
  for (const json& row : member(saved, "table"))
    check.table.push_back({bits_in(row.at(0)), bits_in(row.at(1)), bits_in(row.at(2)),
                           bits_in(row.at(3)), outcome_named(row.at(4))});
  for (const json& cell : member(saved, "map"))
    check.map[{cell.at(0), cell.at(1)}] = {cell.at(2), cell.at(3)};
  if (saved.contains("culprit"))
    check.culprit = {operands_in(saved["culprit"], operation), saved["culprit"].at("replay")};
}

Dimensions shape_of(const json& saved) {
  return parse_dimensions(text_in(saved.at("shape")), SIZE_MAX);
}

/// What the examples of matrices, rows and blocks have in common.
template <class Case>
Case tensor_example_in(const json& saved) {
  Case example;
  example.expected = bits_in(saved.at("expected"));
  example.actual = bits_in(saved.at("actual"));
  example.outcome = outcome_named(saved.at("outcome"));
  example.is_measured = !saved.at("error_ulp").is_null();
  take(saved, "row", example.row);
  take(saved, "column", example.column);
  take(saved, "exact", example.exact);
  take(saved, "exact_hex", example.exact_hex);
  take(saved, "error_ulp", example.error_ulp);
  take(saved, "bound", example.allowed);
  return example;
}

DotExample dot_in(const json& saved, const Operation& operation) {
  auto example = tensor_example_in<DotExample>(saved);
  example.shape = shape_of(saved);
  const json& inputs = saved.at("inputs");
  const size_t count = saved.at("indices").size();
  for (size_t i = 0; i < count; ++i) {
    Term& term = example.terms.emplace_back(
        Term{saved["indices"].at(i), bits_in(inputs.at(i)), bits_in(inputs.at(count + i))});
    for (size_t operand = 0; operand < 2 && operation.scaling && saved.contains("scales");
         ++operand)
      term.scales.push_back(bits_in(saved["scales"].at(i).at(operand)));
  }
  if (operation.arity() == 3) example.c = bits_in(inputs.at(2 * count));
  take(saved, "terms", example.term_count);
  return example;
}

ArrayExample array_example_in(const json& saved) {
  auto example = tensor_example_in<ArrayExample>(saved);
  const Dimensions shape = parse_dimensions("1x" + text_in(saved.at("shape")), SIZE_MAX);
  example.sides = {shape.n, shape.k};
  for (const json& place : saved.at("places"))
    example.given.push_back({place.at("array"), place.at("index"), place.at("count"),
                             bits_in(saved.at("inputs").at(example.given.size()))});
  take(saved, "array", example.array);
  take(saved, "unlisted", example.unlisted);
  take(saved, "line", example.line);
  return example;
}

Accumulator accumulator_in(json saved) {
  Accumulator accumulator;
  const auto take_out = [&](const char* key, auto& field) {
    take(saved, key, field);
    saved.erase(key);
  };
  take_out("matches", accumulator.matches);
  take_out("confirmed", accumulator.confirmed);
  take_out("model", accumulator.model);
  take_out("summary", accumulator.summary);
  for (const auto& [name, value] : saved.items()) {
    if (!value.is_null())
      accumulator.parameters[name] = value.is_string() ? text_in(value) : value.dump();
  }
  return accumulator;
}

TensorFindings findings_in(const json& saved, const Operation& operation) {
  TensorFindings findings;
  const auto add = [&](const json& example, auto& of_dots, auto& of_arrays) {
    operation.function->is_matrix() ? of_dots.push_back(dot_in(example, operation))
                                    : of_arrays.push_back(array_example_in(example));
  };
  if (!saved.at("worst").is_null()) add(saved["worst"], findings.worst, findings.array_worst);
  for (const json& example : saved.at("examples"))
    add(example, findings.examples, findings.array_examples);
  for (const json& fact : member(saved, "facts"))
    findings.facts.emplace_back(fact.at("label"), fact.at("text"));
  findings.quantiser = plain_record<Quantiser>(member(saved, "quantiser"));
  take(saved, "calls", findings.calls);
  take(saved, "share_of_bound", findings.share_of_bound);
  take(member(saved, "zero_sums"), "positive", findings.zero_sums);
  take(member(saved, "zero_sums"), "negative", findings.negative_zeros);
  findings.zero_sums += findings.negative_zeros;
  if (saved.contains("accumulator")) findings.accumulator = accumulator_in(saved["accumulator"]);
  for (const json& point : member(saved, "curve")) {
    findings.curve.push_back({point.at("data"), point.at("k"), point.at("outputs"),
                              point.at("worst"), point.at("rms"), point.at("mean")});
    take(point, "bound", findings.curve.back().bound);
  }
  if (const json& map = member(saved, "error_map"); !map.is_null())
    findings.map = {shape_of(map), map.at("columns"), map.at("cells")};
  return findings;
}

void add_saved_diagnosis(const json& saved, CheckResult& check) {
  Diagnosis& diagnosis = check.diagnosis;
  take(saved, "causes", diagnosis.causes);
  take(saved, "unexplained", diagnosis.unexplained);
  take(saved, "summary", diagnosis.summary);
  take(saved, "conforms_under", diagnosis.conforms_under);
  take(saved, "findings", diagnosis.findings);
  for (size_t kind = 0; kind < miss_class_names.size(); ++kind)
    take(member(saved, "classes"), miss_class_names[kind].data(),
         check.statistics.misses.by_class[kind]);
  for (const json& interval : member(saved, "intervals"))
    diagnosis.intervals.push_back(
        {bits_in(interval.at("from")), bits_in(interval.at("to")), interval.at("count")});
}

CheckResult check_in(const json& saved) {
  CheckResult check;
  saved.at("id").get_to(check.id);
  saved.at("target").get_to(check.target);
  check.verdict = parse_name<Verdict>("verdict", text_in(saved.at("verdict")), verdict_names);
  check.statistics = statistics_in(saved);
  take(saved, "suite", check.suite);
  take(saved, "kernel", check.kernel);
  take(saved, "claim_source", check.claim_source);
  take(saved, "reason", check.reason);
  take(saved, "waiver", check.waiver);
  take(saved, "beyond_waiver", check.beyond_waiver);
  take(saved, "notes", check.notes);
  take(saved, "exhaustive", check.exhaustive);
  take(saved, "tier", check.tier);
  take(saved, "seed", check.seed);
  take(saved, "stopped", check.was_stopped);
  take(saved, "replay", check.replay);
  if (!saved.at("digest").is_null()) check.digest = bits_in("0x" + text_in(saved["digest"]));
  if (const json& standing = member(saved, "baseline"); !standing.is_null())
    check.standing = {parse_name<Change>("change", text_in(standing.at("change")), change_names),
                      standing.at("reason"), standing.at("faults")};
  if (saved.at("operation").is_null()) return check;
  const std::string& operation = text_in(saved["operation"]);
  check.operation = saved.contains("definition")
                        ? parse_operation(operation, &saved_function(saved["definition"]))
                        : parse_operation(operation);
  check.claim = parse_claim(text_in(saved.at("claim")), *check.operation);
  for (const json& entry : saved.at("properties")) {
    Property& property = check.properties.emplace_back(
        Property{entry.at("name"), entry.at("required"), entry.at("tried")});
    take(entry, "counterexample", property.counterexample);
    take(entry, "cause", property.cause);
    take(entry, "replay", check.replay);
  }
  if (!check.is_elementwise()) check.tensors = findings_in(saved, *check.operation);
  if (check.is_elementwise()) add_saved_cases(saved, check);
  add_saved_diagnosis(member(saved, "diagnosis"), check);
  return check;
}

Environment environment_in(const json& saved) {
  Environment environment;
  saved.at("tier").get_to(environment.tier);
  saved.at("seed").get_to(environment.seed);
  take(saved, "name", environment.name);
  take(saved, "command", environment.command);
  take(saved, "suite_version", environment.suite_version);
  take(saved, "meta", environment.meta);
  take(saved, "targets", environment.targets);
  environment.filter = plain_record<Filter>(member(saved, "filter"));
  for (const auto& [key, value] : saved.items()) {
    if (value.is_string() && key != "name" && key != "command" && key != "tier")
      environment.facts[key] = value;
  }
  return environment;
}

Gate gate_in(const json& saved) {
  Gate gate;
  take(saved, "baseline", gate.baseline);
  take(saved, "fail_on_change", gate.fails_on_change);
  take(saved, "unrelated", gate.is_unrelated);
  for (const json& waiver : member(saved, "waivers"))
    gate.waivers.push_back(plain_record<Waiver>(waiver));
  for (const json& check : member(saved, "vanished")) gate.vanished.push_back(check_in(check));
  for (const json& yardstick : member(saved, "carried"))
    gate.carried.push_back(plain_record<Yardstick>(yardstick));
  return gate;
}

std::string cause_of(const json::exception& error) { return std::strchr(error.what(), ' ') + 1; }

/// Turns each check into its record as soon as it is parsed, since a whole tree would take ten
/// times the file's size.
Results results_in(const std::string& text) {
  Results results;
  std::string complaint;  // It waits, since a newer schema would be the real cause.
  bool is_in_checks = false;
  const auto on_event = [&](int depth, json::parse_event_t event, const json& parsed) {
    if (depth > 32) throw UsageError("it nests more than 32 deep");
    if (depth == 1 && event == json::parse_event_t::key) is_in_checks = parsed == "checks";
    if (depth != 2 || !is_in_checks || event != json::parse_event_t::object_end) return true;
    try {
      if (complaint.empty()) results.checks.push_back(check_in(parsed));
    } catch (const std::exception& error) {
      complaint = fmt::format("check {} is damaged: {}", results.checks.size() + 1, error.what());
    }
    return false;
  };
  const json saved = json::parse(text, on_event);
  const json& schema = saved.at("schema");
  if (schema != results_schema) {
    throw UsageError(fmt::format(
        "its schema is {:.40}, and this version reads {}{}", schema.dump(), results_schema,
        schema.is_number() && schema > results_schema ? ": a newer everybit wrote it" : ""));
  }
  if (!complaint.empty()) throw UsageError(complaint);
  if (saved.at("checks") != json::array()) throw UsageError("its checks are not a list of objects");
  results.environment = environment_in(saved.at("environment"));
  results.gate = gate_in(member(saved, "gate"));
  results.shard = plain_record<Shard>(member(saved, "shard"));
  take(saved, "unchecked", results.unchecked);
  std::set<std::string_view> ids;
  for (CheckResult& check : results.checks) {
    if (!ids.insert(check.id).second) throw UsageError(fmt::format("it has {} twice", check.id));
    take(member(saved, "throughput"), check.id.c_str(), check.timing.work);
    check.timing.seconds = 1;
  }
  return results;
}

}  // namespace

std::filesystem::path results_file(const std::filesystem::path& path) {
  return std::filesystem::is_directory(path) ? path / "results.json" : path;
}

Results parse_results(const std::string& text, const std::string& name) {
  std::string cause;
  try {
    return results_in(text);
  } catch (const json::parse_error& error) {
    cause = error.byte > text.size() ? "it is cut short, and so is not everybit's results"
                                     : "these are not everybit's results: " + cause_of(error);
  } catch (const json::exception& error) {
    cause = "these are not everybit's results: " + cause_of(error);
  } catch (const UsageError& error) {
    cause = error.what();
  }
  throw UsageError(fmt::format("{}: {:.400}", name, cause));
}

Results read_results(const std::filesystem::path& path) {
  const std::filesystem::path file = results_file(path);
  return parse_results(read_file(file, most_results_mebibytes), file);
}

}  // namespace everybit
