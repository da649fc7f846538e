#include "base/encoding.h"

#include <algorithm>
#include <memory>
#include <new>

#include <curl/curl.h>
#include <fmt/core.h>
#include <openssl/evp.h>

#include "base/lookup.h"

namespace topickeeper {
namespace {

using CurlString = std::unique_ptr<char, decltype(&curl_free)>;

}  // namespace

std::string to_hex(std::string_view bytes) {
  std::string hex;
  for (const unsigned char byte : bytes) hex += fmt::format("{:02x}", byte);
  return hex;
}

std::string to_base64(std::string_view bytes) {
  std::string text((bytes.size() + 2) / 3 * 4, '\0');
  EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                  reinterpret_cast<const unsigned char*>(bytes.data()),
                  static_cast<int>(bytes.size()));
  return text;
}

std::string to_base64url(std::string_view bytes) {
  std::string text = to_base64(bytes);
  std::ranges::replace(text, '+', '-');
  std::ranges::replace(text, '/', '_');
  std::erase(text, '=');
  return text;
}

std::string url_encoded(std::string_view text, std::string_view also) {
  if (text.empty()) return "";  // Given a size of zero, libcurl looks for a terminator.
  const CurlString escaped(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())),
                           curl_free);
  if (!escaped) throw std::bad_alloc();
  std::string encoded;
  for (const char c : std::string_view(escaped.get()))
    encoded += contains(also, c) ? fmt::format("%{:02X}", int{c}) : std::string(1, c);
  return encoded;
}

std::string url_decoded(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '+', ' ');
  int size = 0;
  const CurlString decoded(
      curl_easy_unescape(nullptr, spaced.c_str(), static_cast<int>(spaced.size()), &size),
      curl_free);
  if (!decoded) throw std::bad_alloc();
  return {decoded.get(), static_cast<size_t>(size)};
}

}  // namespace topickeeper
