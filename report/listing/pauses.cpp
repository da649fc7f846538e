#include "report/listing/pauses.h"

#include "planner/pauses.h"
#include "report/json/document.h"
#include "report/status/text.h"
#include "report/text/table.h"

namespace topickeeper {

std::optional<std::string> pause_end(const PauseEntry& pause) {
  if (pause.until == undecodable_pause_end) return std::nullopt;
  const Duration latest = std::chrono::duration_cast<Duration>(WallTime::duration::max());
  return utc_timestamp(WallTime(std::min(Duration(pause.until), latest)));
}

std::string pauses_text(std::span<const PauseEntry> pauses) {
  if (pauses.empty()) return "No pause is recorded.\n";
  Table table = {{"GLOB", "UNTIL", "REASON"}};
  for (const PauseEntry& pause : pauses)
    table.push_back({pause.glob, pause_end(pause).value_or(""), pause.reason});
  return table_text(std::move(table));
}

std::string pauses_json(std::span<const PauseEntry> pauses) {
  OutputJson list = OutputJson::array();
  for (const PauseEntry& pause : pauses)
    list.push_back({{"glob", pause.glob},
                    {"until", value_or_null(pause_end(pause))},
                    {"reason", string_or_null(pause.reason)}});
  return json_document({{"pauses", list}});
}

}  // namespace topickeeper
