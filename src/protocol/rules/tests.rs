//! Each rule, as given, when, then.
