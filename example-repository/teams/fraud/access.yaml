acls:
  - {principal: "User:fraud-scorer", role: streams, applicationId: fraud.scorer}
  - {principal: "User:fraud-scorer", role: producer, topic: fraud.scores}
