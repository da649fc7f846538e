/* The client allocates whatever length a server names, and ignores the errors of its decoders, so a
 * reply that is cut short would be taken for an empty one. With hooks.patch, it checks each reply
 * here first. If the check fails, it hangs up, and the requests in flight get ZMARSHALLINGERROR.
 * This is appended to the client's zookeeper.c. */

/* The same as max_reply_size in zk/wire/replies.h. */
#define MAX_REPLY_SIZE (256 << 20)
#define MAX_LIST_ITEMS 5000000
#define REPLY_HEADER_SIZE 16

/* Returns null if the length is out of bounds. */
static char* allocate_reply(int size) {
  return size >= REPLY_HEADER_SIZE && size <= MAX_REPLY_SIZE ? calloc(1, size) : NULL;
}

#define DECODES(Record, in)                               \
  ({                                                      \
    struct Record record;                                 \
    memset(&record, 0, sizeof(record));                   \
    const int rc = deserialize_##Record(in, "", &record); \
    deallocate_##Record(&record);                         \
    rc == 0;                                              \
  })

static int name_decodes(struct iarchive* in) {
  char* name = NULL;
  const int rc = in->deserialize_String(in, "", &name);
  free(name);
  return rc == 0;
}

static int acl_decodes(struct iarchive* in) { return DECODES(ACL, in); }

/* The client's decoders of lists allocate for any count, and always report success. */
static int list_decodes(struct iarchive* in, int (*item_decodes)(struct iarchive*)) {
  int32_t count = 0;
  if (in->start_vector(in, "", &count) != 0 || count < 0 || count > MAX_LIST_ITEMS) return 0;
  while (count > 0 && item_decodes(in)) --count;
  return count == 0;
}

static int body_decodes(const completion_list_t* request, struct iarchive* in);

/* There must be one result for each operation. */
static int transaction_decodes(const completion_list_t* request, struct iarchive* in) {
  for (const completion_list_t* op = request->c.clist.head;; op = op->next) {
    struct MultiHeader header;
    if (deserialize_MultiHeader(in, "", &header) != 0) return 0;
    if (header.done || !op) return header.done && !op;
    if (!(header.type == -1 ? DECODES(ErrorResponse, in) : body_decodes(op, in))) return 0;
  }
}

static int body_decodes(const completion_list_t* request, struct iarchive* in) {
  switch (request->c.type) {
    case COMPLETION_STAT:
      return DECODES(SetDataResponse, in);
    case COMPLETION_DATA:
      return DECODES(GetDataResponse, in);
    case COMPLETION_STRINGLIST:
      return list_decodes(in, name_decodes);
    case COMPLETION_STRINGLIST_STAT:
      return list_decodes(in, name_decodes) && DECODES(Stat, in);
    case COMPLETION_ACLLIST:
      return list_decodes(in, acl_decodes) && DECODES(Stat, in);
    case COMPLETION_STRING:
      return DECODES(CreateResponse, in);
    case COMPLETION_STRING_STAT:
      return DECODES(Create2Response, in);
    case COMPLETION_MULTI:
      return transaction_decodes(request, in);
    default:
      return 1;
  }
}

static int message_decodes(zhandle_t* zh, struct iarchive* in) {
  struct ReplyHeader header;
  if (deserialize_ReplyHeader(in, "", &header) != 0) return 0;
  if (header.xid == WATCHER_EVENT_XID) return DECODES(WatcherEvent, in);
  if (header.xid == PING_XID || header.xid == SET_WATCHES_XID || header.xid == AUTH_XID) return 1;
  lock_completion_list(&zh->sent_requests);
  const completion_list_t* request = zh->sent_requests.head;
  const int decodes =
      request ? request->xid == header.xid && (header.err != 0 || body_decodes(request, in))
              : zh->close_requested == 1;
  unlock_completion_list(&zh->sent_requests);
  return decodes;
}

static int is_valid_reply(zhandle_t* zh, buffer_list_t* reply) {
  struct iarchive* in = create_buffer_iarchive(reply->buffer, reply->len);
  if (!in) return 0;
  const int valid = message_decodes(zh, in);
  close_buffer_iarchive(&in);
  return valid;
}
