repo:
  namespace: pmpiprof
  api: v2.0
