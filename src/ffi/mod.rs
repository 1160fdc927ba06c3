//! The cxx bridge to `plugin/`, and the C interface: the only place that knows of C and C++. No panic crosses either.
#![allow(unsafe_code)]

mod bridge;
mod c;
mod gathered;
mod observer;
mod particles;
mod ranks;
mod reader;
mod results;
mod scalars;
mod session;
mod topology;
