#pragma once

#include <cstddef>
#include <map>
#include <stop_token>
#include <string>

#include "base/clock.h"
#include "base/result.h"

namespace topickeeper {

using HttpHeaders = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "GET";
  std::string url{};
  HttpHeaders headers{};
  std::string body{};
  Duration timeout = std::chrono::seconds(30);  // for the whole exchange
  std::string ca_file{};                        // PEM; replaces the system's roots
  std::string ca_pem{};                         // the same, as text
  bool uses_proxy = true;                       // if the environment names one
  size_t response_limit = size_t{16} << 20;     // bytes of body
  std::stop_token stop{};                       // ends the exchange within a second
};

struct HttpResponse {
  int status = 0;
  HttpHeaders headers{};  // names in lower case; repeated ones joined by ", "
  std::string body{};
};

// Any status counts as a response, and redirects are not followed. Only http and https work.
// SSL_CERT_FILE and SSL_CERT_DIR name the system's roots, as they do for OpenSSL. Errors hold no
// header, body or URL path, as those may be secret. Thread-safe.
Result<HttpResponse> send_http(const HttpRequest& request);

}  // namespace topickeeper
