legacyFlags: true
database:
  secret: db-v2
