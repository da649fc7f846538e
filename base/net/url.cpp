#include "base/net/url.h"

#include <memory>

#include <curl/curl.h>

#include "base/text.h"

namespace topickeeper {

std::optional<Url> parse_url(const std::string& text, const std::string& base) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  const auto set = [&](const std::string& value) {
    return curl_url_set(url.get(), CURLUPART_URL, value.c_str(), 0) == CURLUE_OK;
  };
  if ((!base.empty() && !set(base)) || !set(text)) return std::nullopt;
  const auto get = [&](CURLUPart part) {
    char* value = nullptr;
    curl_url_get(url.get(), part, &value, CURLU_NO_DEFAULT_PORT);
    const std::unique_ptr<char, decltype(&curl_free)> owned(value, curl_free);
    return std::string(value ? value : "");
  };
  const std::string query = get(CURLUPART_QUERY);
  return Url{.scheme = get(CURLUPART_SCHEME),
             .host = lower_case(get(CURLUPART_HOST)),
             .port = get(CURLUPART_PORT),
             .path = get(CURLUPART_PATH),
             .query = query.empty() ? "" : "?" + query};
}

}  // namespace topickeeper
