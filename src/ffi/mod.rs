//! The cxx bridge to `plugin/`: the only place that knows of C++. No panic crosses it.
#![allow(unsafe_code)]

mod bridge;
mod gathered;
mod observer;
mod particles;
mod ranks;
mod reader;
mod results;
mod scalars;
mod session;
mod topology;
