#pragma once

namespace topickeeper {

// After this call, SIGINT or SIGTERM only makes `interrupted` true. A second one ends the process.
void catch_interrupts();
bool interrupted();

}  // namespace topickeeper
