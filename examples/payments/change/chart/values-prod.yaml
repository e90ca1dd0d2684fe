replicas: 3
database:
  secret: db-v2
