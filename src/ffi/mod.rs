//! The cxx bridge to `plugin/`, and the C interface: the only place that knows of C and C++. No panic crosses either.
#![allow(unsafe_code)]

mod bridge;
mod c;
mod filter;
mod loans;
mod observer;
