//! Files and folder trees, stored once by hash.
