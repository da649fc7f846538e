#pragma once

#include <string>
#include <string_view>

namespace topickeeper {

// Both take OpenSSL's name for the algorithm, such as "SHA-256", and return raw bytes. They throw
// if OpenSSL fails, since ignoring that would make every secret equal to every other.
std::string hash_of(const char* algorithm, std::string_view data);
std::string hmac_of(const char* algorithm, std::string_view key, std::string_view data);

}  // namespace topickeeper
