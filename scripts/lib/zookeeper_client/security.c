/* Implements zookeeper_security.h. It is appended to the client's zookeeper.c, whose static
 * functions it needs, and takes the place of zk_sasl.c. hooks.patch makes the client call it. */

zhandle_t* zookeeper_init_secure(const char* hosts, watcher_fn watcher, int timeout, void* context,
                                 log_callback_fn log, const struct zoo_security* security) {
  zcert_t tls = {.security = security};
  zoo_sasl_params_t sasl = {.security = security};
  return zookeeper_init_internal(hosts, watcher, timeout, NULL, context, 0, log,
                                 security->new_tls ? &tls : NULL,
                                 security->sasl_step ? &sasl : NULL);
}

/* Turns the result of an OpenSSL call into that of send or recv on a non-blocking socket. */
static ssize_t tls_result(SSL* ssl, int result) {
  if (result > 0) return result;
  const int error = SSL_get_error(ssl, result);
  ERR_clear_error();
  errno = error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE ? EAGAIN : ECONNRESET;
  return -1;
}

static int tls_handshake(zhandle_t* zh) {
  const struct zoo_security* security = zh->fd->cert->security;
  SSL* ssl = security->new_tls(security->context, (const struct sockaddr*)&zh->addr_cur);
  zh->fd->ssl_sock = ssl;
  if (ssl && SSL_set_fd(ssl, zh->fd->sock) == 1) {
    SSL_set_mode(ssl, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    struct timeval start, now;
    get_system_time(&start);
    do {
      ERR_clear_error();
      if (tls_result(ssl, SSL_connect(ssl)) > 0) return ZOK;
      if (errno != EAGAIN) break;
      struct pollfd socket = {zh->fd->sock, SSL_want_write(ssl) ? POLLOUT : POLLIN, 0};
      poll(&socket, 1, 100);
      get_system_time(&now);
    } while (!zh->close_requested && calculate_interval(&start, &now) < zh->recv_timeout / 3);
  }
  return handle_socket_error_msg(zh, __LINE__, __func__, ZCONNECTIONLOSS, "TLS handshake failed");
}

/* One TLS record may hold many replies, and poll does not see those that are already decrypted. */
static int has_decrypted_input(zhandle_t* zh) {
  return zh->fd->ssl_sock && SSL_pending(zh->fd->ssl_sock) > 0;
}

zoo_sasl_client_t* zoo_sasl_client_create(zoo_sasl_params_t* params) {
  zoo_sasl_client_t* client = calloc(1, sizeof(*client));
  if (client) client->params = *params;
  return client;
}

void zoo_sasl_client_destroy(zoo_sasl_client_t* client) {}

void zoo_sasl_mark_failed(zhandle_t* zh) {
  zh->sasl_client->state = ZOO_SASL_FAILED;
  zh->state = ZOO_AUTH_FAILED_STATE;
  cleanup(zh, ZAUTHFAILED); /* This tells the watcher, and fails the requests that wait. */
}

int zoo_sasl_connect(zhandle_t* zh) {
  zh->sasl_client->state = ZOO_SASL_INTERMEDIATE;
  return ZOK;
}

static int sasl_respond(zhandle_t* zh, const struct buffer* challenge) {
  const struct zoo_security* security = zh->sasl_client->params.security;
  struct buffer response = {0, NULL};
  switch (security->sasl_step(security->context, (const struct sockaddr*)&zh->addr_cur, challenge,
                              &response)) {
    case ZOO_SASL_RESPOND:
      return queue_sasl_request(zh, response.buff, response.len);
    case ZOO_SASL_DONE:
      zh->sasl_client->state = ZOO_SASL_COMPLETE;
      return ZOK;
    default:
      return ZAUTHFAILED;
  }
}

int zoo_sasl_client_start(zhandle_t* zh) { return sasl_respond(zh, NULL); }

int zoo_sasl_client_step(zhandle_t* zh, const char* data, int size) {
  const struct buffer challenge = {size > 0 ? size : 0, (char*)data};
  return sasl_respond(zh, &challenge);
}
