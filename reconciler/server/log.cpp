#include "reconciler/server/log.h"

#include <array>

#include <nlohmann/json.hpp>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "base/text.h"
#include "report/status/text.h"

namespace topickeeper {
namespace {

using LogJson = nlohmann::ordered_json;

std::string ascii_json(const LogJson& value) {
  return value.dump(-1, ' ', true, LogJson::error_handler_t::replace);
}

// Returns the members of a JSON object. The logger's pattern adds the braces.
std::string json_log_line(std::string_view event, std::string_view message,
                          const Log::Fields& fields, const std::vector<ConfigChange>& values) {
  LogJson line = {{"event", event}, {"message", message}};
  for (const auto& [name, value] : fields) line[std::string(name)] = value;
  for (const auto& [key, from, to] : values) {
    line["values"].push_back({{"key", key},
                              {"from", from ? LogJson(*from) : LogJson()},
                              {"to", to ? LogJson(*to) : LogJson()}});
  }
  const std::string object = ascii_json(line);
  return object.substr(1, object.size() - 2);
}

// Quotes a value that could be mistaken for more fields.
std::string log_value(const std::string& value) {
  const bool plain = value.find_first_of(" \"=") == std::string::npos && printable(value) == value;
  return plain && !value.empty() ? value : ascii_json(value);
}

std::string text_log_line(std::string_view event, std::string_view message,
                          const Log::Fields& fields, const std::vector<ConfigChange>& values) {
  std::string line = fmt::format("{}: {}", event, printable(message));
  for (const auto& [name, value] : fields) line += fmt::format(" {}={}", name, log_value(value));
  if (!values.empty()) line += " values=" + log_value(values_text(values));
  return line;
}

}  // namespace

Log::Log(Format format)
    : format_(format),
      logger_(std::make_shared<spdlog::logger>("topickeeper",
                                               std::make_shared<spdlog::sinks::stderr_sink_mt>())) {
  logger_->set_pattern(format == Format::json ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l",%v})"
                                              : "%Y-%m-%dT%T.%eZ %-7l %v",
                       spdlog::pattern_time_type::utc);
}

void Log::write(Level level, std::string_view event, std::string_view message, const Fields& fields,
                const std::vector<ConfigChange>& values) {
  constexpr std::array levels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  const std::string line = format_ == Format::json ? json_log_line(event, message, fields, values)
                                                   : text_log_line(event, message, fields, values);
  logger_->log(levels.at(static_cast<size_t>(level)), spdlog::string_view_t(line));
}

void Log::audit(const AppliedChange& change) {
  const ResourceKey resource = resource_of(change.action);
  Fields fields = {{"type", std::string(type_name(change.action))},
                   {to_string(resource.kind), resource.name},
                   {"result", std::string(to_string(result_of(change.outcome)))},
                   {"cause", change.from_drift ? "drift" : "git"},
                   {"revision", change.revision}};
  if (!change.outcome.detail.empty()) fields.emplace_back("detail", change.outcome.detail);
  write(change.outcome.is_error() ? Level::error : Level::info, "change", summarise(change.action),
        fields, changed_values(change.action));
}

}  // namespace topickeeper
