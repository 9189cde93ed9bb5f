#include "runner/files/text_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/support/text.hpp"

namespace everybit {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool has_any(std::string_view text, std::string_view letters) {
  return text.find_first_of(letters) != std::string_view::npos;
}

/// Or is one with a damaged digit. A date, a time and a[15:0] are not.
bool is_number(const HexWord& word) {
  const bool has_digit = has_any(word.text, decimal_digits);
  if (word.digit_bits > 0) return has_digit || word.text.size() % 2 == 0;
  const auto others = std::ranges::count_if(word.text, [](char letter) {
    return !has_any({&letter, 1}, "0123456789abcdefABCDEF");
  });
  return has_digit && !has_any(word.text.substr(1), ":/-") && others * 2 < std::ssize(word.text);
}

}  // namespace

bool is_title(const std::vector<HexWord>& words) {
  if (words.size() > 2 && std::all_of(words.end() - 2, words.end(), is_number)) return false;
  return std::ranges::count(words, 0, &HexWord::digit_bits) > 0 && !is_number(words[0]) &&
         std::ranges::count_if(words, is_number) * 2 <= std::ssize(words);
}

bool are_letter_names(const std::vector<HexWord>& words) {
  std::set<std::string> names;
  bool is_unlike_a_case = false;
  for (const HexWord& word : words) {
    const std::string name = lower_case(word.text);
    if (!has_any(name.substr(0, 1), "abcdxyz") ||
        name.find_first_not_of(decimal_digits, 1) != std::string::npos ||
        !names.insert(name).second)
      return false;
    is_unlike_a_case |= name.size() == 1 || word.digit_bits == 0;
  }
  return is_unlike_a_case && words.size() > 1;
}

std::optional<Columns> columns_in_header(TextLines& lines, const Operation& operation,
                                         const std::vector<Columns>& choices) {
  std::vector<std::string> names = lines.header().names;
  for (std::string& name : names) name.erase(std::min(name.find('['), name.size()));
  const auto is_known = [&](const std::string& name) {
    return role_named(operation, name).has_value();
  };
  const size_t words = lines.words().size();
  const auto unknown = std::ranges::find_if_not(names, is_known);
  const std::optional<std::string> unknown_name =
      unknown == names.end() ? std::nullopt : std::optional(*unknown);
  if (names.empty() || (lines.header().is_comment && (unknown_name || names.size() < 2)))
    return std::nullopt;
  // pandas writes its index first, with no name.
  if (lines.header().starts_empty && names.size() + 1 == words) names.insert(names.begin(), "-");
  if (!unknown_name) {
    try {
      return parse_columns(operation, names);
    } catch (const UsageError& error) {
      throw lines.refusal(fmt::format("in the header, {}", error.what()));
    }
  }
  if (names.size() != words || std::ranges::none_of(names, is_known)) return std::nullopt;
  // Names of a user's own will do while the others stand in their usual places.
  const auto usual = std::ranges::find(choices, words, &Columns::size);
  bool is_usual = usual != choices.end();
  for (size_t i = 0; is_usual && i < words; ++i) {
    const bool is_extra = (*usual)[i].role == flags_role && is_known(names[i - 1]);
    is_usual = is_known(names[i]) ? role_named(operation, names[i]) == (*usual)[i].role : !is_extra;
  }
  if (is_usual) return std::nullopt;
  throw lines.refusal(fmt::format(
      "the header's column '{:.40}' is unknown. Give --columns, with - for one to ignore",
      *unknown_name));
}

}  // namespace everybit
