# Each default that has been corrected since the release. `make verify-api` fails on an entry that has no reason or
# matches no changed default. An entry has this form:
#
# - change: "flag manager --sync-period: default changed from 10m0s to 5m0s"
#   reason: Why the old default was wrong, and what its users will notice.
[]
