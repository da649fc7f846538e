acls:
  - principal: "User:payments-api"
    role: producer
    topic: payments.settled
    transactionalId: payments.api
  - {principal: "User:fraud-scorer", role: consumer, topic: payments.settled, group: fraud.scorer}
