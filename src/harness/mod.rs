//! The life of a leg: open, launch, keep, close, interview and publish.
