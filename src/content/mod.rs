//! Files and folder trees, stored once by hash.

mod id;
mod load;
mod row;
mod sql_error;
mod store;

pub use id::FileId;
pub use store::Store;
