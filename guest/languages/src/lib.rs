//! What sed, awk, jq and GraphQL programs can do.
