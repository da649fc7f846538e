#pragma once

#include <string>

#include "base/diagnostic.h"
#include "cluster/load.h"

namespace topickeeper {

// Reads the file of --load-file: capacities and traffic from the user's own monitoring.
LoadFigures read_load_file(const std::string& path, Diagnostics& diagnostics);

}  // namespace topickeeper
