#include "runner/files/vectors.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <deque>

#include "harness/support/files.hpp"
#include "harness/support/text.hpp"
#include "oracles/array_answers.hpp"
#include "runner/files/array_lines.hpp"
#include "runner/files/dot_vectors.hpp"
#include "runner/files/raw_cases.hpp"
#include "runner/files/tensors.hpp"
#include "runner/files/text_cases.hpp"
#include "runner/system.hpp"
#include "suites/matrix/judgement.hpp"

namespace everybit {
namespace {

/// A file that gets its name only when it is whole, or standard output.
class Output {
 public:
  Output(const std::filesystem::path& folder, const std::string& name)
      : path_(folder.empty() ? "" : folder / name),
        file_(path_.empty()
                  ? dup(STDOUT_FILENO)
                  : open(draft().c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666)) {
    if (file_.get() < 0) fail();
    lengthen_pipe(file_);
  }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output() {
    if (!path_.empty()) std::remove(draft().c_str());
  }

  void seek(uint64_t offset) { lseek(file_.get(), static_cast<off_t>(offset), SEEK_SET); }
  void put(std::string_view bytes) {
    if (is_stopping()) throw std::runtime_error("stopped, and so no file was kept");
    while (!bytes.empty()) {
      const ssize_t count = write(file_.get(), bytes.data(), bytes.size());
      if (count < 0) fail();
      bytes.remove_prefix(static_cast<size_t>(count));
    }
  }
  std::string keep() {
    if (!path_.empty()) std::filesystem::rename(draft(), path_);
    return path_.filename();
  }

 private:
  std::string draft() const { return path_.string() + ".partial"; }
  [[noreturn]] void fail() const {
    throw std::runtime_error(fmt::format("cannot write {}: {}",
                                         path_.empty() ? "to standard output" : path_.string(),
                                         std::strerror(errno)));
  }

  std::filesystem::path path_;
  Descriptor file_;
};

class VectorWriter {
 public:
  VectorWriter(const VectorsRequest& request, const std::function<void(const std::string&)>& notify)
      : request_(request),
        notify_(notify),
        pack_(request.pack),
        operation_(pack_.operation),
        claim_(parse_claim(request.claim, operation_)),
        columns_(request.columns.empty()
                     ? columns_of(operation_, true, !request.inputs_only, !request.inputs_only)
                     : parse_columns(operation_, request.columns)) {
    if (has_role(columns_, ignored_role)) throw UsageError("--columns: - is only for reading");
    if (!request.folder.empty()) catch_stop_signals();
  }

  void write() {
    if (operation_.function->is_elementwise()) {
      write_cases();
    } else if (request_.format != FileFormat::testfloat || !request_.columns.empty()) {
      throw UsageError(
          "dot products, rows and blocks are written only as plain lines, with no --format or "
          "--columns");
    } else {
      operation_.function->is_matrix() ? write_dots() : write_rows();
    }
    if (request_.folder.empty()) return;
    const std::filesystem::path manifest = std::filesystem::path(request_.folder) / "manifest.json";
    std::filesystem::remove(manifest);
    std::vector<std::string> files;
    for (Output& output : outputs_) files.push_back(output.keep());
    replace_files({{manifest, manifest_json(pack_, columns_, files)}});
  }

 private:
  void announce(uint64_t bytes) const {
    notify_(fmt::format("writing {} of {} as '{}': {}", counted(pack_.count, "case"),
                        operation_.text(), names_of(columns_), counted(bytes, "byte")));
    if (request_.folder.empty()) return;
    if (const uintmax_t room = std::filesystem::space(request_.folder).available; bytes > room)
      throw UsageError(
          fmt::format("--out: {} has room for only {}", request_.folder, counted(room, "byte")));
  }

  void write_rows() {
    const bool with_outputs = !request_.inputs_only;
    uint64_t bytes = 0;
    pack_.hash = for_each_line(pack_, [&](Exchange& line) {
      ++pack_.count;
      bytes += line_text(operation_, line, with_outputs).size();
    });
    columns_.clear();
    for (const Array& array : arrays_of(operation_)) {
      if (with_outputs || !array.is_output) columns_.push_back(column_of(array));
    }
    announce(bytes);
    Output& output = outputs_.emplace_back(request_.folder, "vectors.txt");
    for_each_line(pack_, [&](Exchange& line) {
      if (with_outputs) answer_arrays(operation_, claim_, request_.oracle, line);
      bytes_ += line_text(operation_, line, with_outputs);
      if (bytes_.size() > 1 << 16) output.put(std::exchange(bytes_, {}));
    });
    output.put(bytes_);
  }

  void write_dots() {
    if (operation_.scaling)
      throw UsageError("there are no vectors for a scaled product. verify takes one as tensors");
    const MatrixClaim& matrix = claim_.matrix;
    claim_.matrix.correctly_rounded = !matrix.model;
    // Two blocks show how one joins the next.
    pack_.terms = !matrix.shapes.empty()
                      ? matrix.shapes[0].k
                      : std::max<size_t>(16, matrix.model ? 2 * matrix.model->block : 0);
    pack_.count = dot_count(pack_.tier);
    DotVectors dots(pack_);
    const Column result = column_of(operation_, result_role);
    announce(pack_.count * (dot_line(operation_, dots.matrix(0).dot(0)).size() +
                            (request_.inputs_only ? 1 : result.digits() + 2)));
    Output& output = outputs_.emplace_back(request_.folder, "vectors.txt");
    for (uint64_t number = 0; number * DotVectors::side * DotVectors::side < pack_.count;
         ++number) {
      const Problem problem = dots.matrix(number);
      const Codes expected =
          Judgement(operation_, claim_, request_.oracle, problem, Codes(problem.size.outputs()))
              .expected;
      std::string text;
      for (const uint32_t code : expected)
        text += dot_line(operation_, dots.next_dot()) +
                (request_.inputs_only ? "" : " " + hex_word(result, code)) + "\n";
      output.put(text);
    }
    pack_.hash = dots.hash();
  }

  bool is_text() const { return request_.format < FileFormat::npy; }
  TextStyle style() const { return static_cast<TextStyle>(request_.format); }

  void open_outputs() {
    constexpr std::array extensions = {"txt", "hex", "csv", "npy", "safetensors", "bin"};
    const FileFormat format = request_.format;
    if (request_.folder.empty() && !is_text() && format != FileFormat::raw)
      throw UsageError("--format: tensors need --out");
    std::vector<std::pair<std::string, std::string>> headings;
    for (const Column& column : columns_) {
      if (format == FileFormat::npy)
        headings.emplace_back(column.name, npy_header(column, pack_.count));
    }
    if (is_text()) headings.emplace_back("vectors", text_heading(style(), columns_));
    if (format > FileFormat::npy)
      headings.emplace_back(
          "vectors", format == FileFormat::raw ? "" : safetensors_header(columns_, pack_.count));
    CaseBlock one(operation_);
    one.length = 1;
    is_text() ? write_text(style(), columns_, one, bytes_) : write_raw(columns_, one, bytes_);
    for (const auto& [stem, heading] : headings) heading_bytes_ += heading.size();
    announce(heading_bytes_ + pack_.count * bytes_.size());
    for (const auto& [stem, heading] : headings)
      outputs_.emplace_back(request_.folder, stem + "." + extensions[static_cast<size_t>(format)])
          .put(heading);
  }

  void put(const CaseBlock& block) {
    if (is_text() || request_.format == FileFormat::raw) {
      is_text() ? write_text(style(), columns_, block, bytes_) : write_raw(columns_, block, bytes_);
      return outputs_[0].put(bytes_);
    }
    uint64_t start = heading_bytes_;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const Column& column = columns_[i];
      Output& output = outputs_[request_.format == FileFormat::npy ? i : 0];
      if (request_.format == FileFormat::safetensors)
        output.seek(start + block.first * column.bytes);
      output.put({block.at(column.role), block.length * column.bytes});
      start += pack_.count * column.bytes;
    }
  }

  void write_cases() {
    const bool has_answers = has_role(columns_, result_role) || has_role(columns_, flags_role);
    if (has_answers && operation_.is_random())
      throw UsageError("without bits=, stochastic rounding has no one answer. Add --inputs-only");
    const std::unique_ptr<Inputs> inputs = make_inputs(operation_, pack_.tier, pack_.seed, false);
    pack_.count = inputs->count();
    claim_.flags = has_role(columns_, flags_role);
    const auto answerer = make_answerer(operation_, claim_, request_.oracle);
    open_outputs();
    InputHash hash;
    uint64_t open = 0;
    for (CaseBlock block(operation_); block.first < pack_.count; block.first += block.length) {
      block.length = std::min<uint64_t>(block_length, pack_.count - block.first);
      block.take_operands(*inputs);
      hash.add(block, operation_.arity());
      if (has_answers) open += answerer->answer(block.arrays());
      put(block);
    }
    pack_.hash = hash.finish();
    if (open > 0)
      notify_(fmt::format("no standard fixes {}. Do not compare those, or pin them with --profile",
                          counted(open, "result")));
  }

  const VectorsRequest& request_;
  const std::function<void(const std::string&)>& notify_;
  Manifest pack_;
  const Operation& operation_;
  Claim claim_;
  Columns columns_;
  std::deque<Output> outputs_;
  uint64_t heading_bytes_ = 0;
  std::string bytes_;
};

}  // namespace

void write_vectors(const VectorsRequest& request,
                   const std::function<void(const std::string&)>& notify) {
  VectorWriter(request, notify).write();
}

}  // namespace everybit
