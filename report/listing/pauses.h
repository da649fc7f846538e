#pragma once

#include <span>
#include <string>

#include "cluster/store/entries.h"

namespace topickeeper {

// When the pause ends, in UTC. Nothing if its entry cannot be read, and so it never does.
std::optional<std::string> pause_end(const PauseEntry& pause);

std::string pauses_text(std::span<const PauseEntry> pauses);
std::string pauses_json(std::span<const PauseEntry> pauses);

}  // namespace topickeeper
