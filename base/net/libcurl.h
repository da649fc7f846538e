#pragma once

#include <curl/curl.h>

#include "base/result.h"

namespace topickeeper {

// The functions of libcurl that we call. It brings twenty more libraries with it, which would make
// up a third of every command's start-up time, so it is loaded only when HTTP is first needed.
struct Libcurl {
  decltype(&curl_easy_init) easy_init;
  decltype(&curl_easy_cleanup) easy_cleanup;
  decltype(&curl_easy_setopt) easy_setopt;
  decltype(&curl_easy_perform) easy_perform;
  decltype(&curl_easy_getinfo) easy_getinfo;
  decltype(&curl_easy_strerror) easy_strerror;
  decltype(&curl_slist_append) slist_append;
  decltype(&curl_slist_free_all) slist_free_all;
};

// Thread-safe.
const Result<Libcurl>& libcurl();

}  // namespace topickeeper
