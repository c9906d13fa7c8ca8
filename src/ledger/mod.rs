//! Signed events, verification and seals. This layer knows no diary or leg.
