#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace topickeeper {

// How much of a line a message may quote. A line that we do not recognise may hold a secret.
enum class Quotable : uint8_t { nothing, names, anything };

// Where a character of a file's text is.
struct TextPosition {
  int line = 1;
  int column = 1;
  uint32_t offset = 0;
};

// A file's name as the user gave it, and its text as UTF-8 with LF line ends.
struct SourceFile {
  std::string path;
  std::string text;  // once parsed, only the lines that may be shown; the others are empty
  std::vector<Quotable> quotable{};   // for each line, once parsed
  std::vector<TextPosition> index{};  // a sample, so that no search starts far from its end
};

// Fills `index` for the text as it is now.
void index_text(SourceFile& file);

// Line and column start at 1, and columns count characters. Line 0 means the whole file.
// A location without a file means the command line.
struct Location {
  std::shared_ptr<const SourceFile> file{};
  int line = 0;
  int column = 0;

  std::string_view path() const { return file ? std::string_view(file->path) : ""; }
};

Location whole_file(std::string path);

// "topics/orders.yaml:7:15", without the parts that are not known.
std::string to_string(const Location& where);

// The text of the line from `first_column`, without its line end. Empty if there is none.
std::string_view source_line(const Location& where, int first_column = 1,
                             int max_columns = std::numeric_limits<int>::max());

template <typename T>
struct Located {
  T value{};
  Location where{};
};

enum class Severity { error, warning, note };

std::string_view to_string(Severity severity);

struct Diagnostic {
  Severity severity = Severity::error;
  Location where{};
  std::string message{};
  std::string hint{};
};

using Diagnostics = std::vector<Diagnostic>;

bool has_errors(const Diagnostics& diagnostics);

// The place, the message and the hint, for a log.
std::string one_line(const Diagnostic& diagnostic);

// The same for the first error, with the number of others. Precondition: there is one.
Error first_error(const Diagnostics& diagnostics);

}  // namespace topickeeper
