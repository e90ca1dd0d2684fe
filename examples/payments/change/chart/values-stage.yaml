database:
  secret: db-v2
