version: v2
lint:
  use: [STANDARD, COMMENTS]
  # The service is named for what it is, as gRPC's own Health is.
  except: [SERVICE_SUFFIX]
