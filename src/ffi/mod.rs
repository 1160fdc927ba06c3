//! The cxx bridge to `plugin/`: the only place that knows of C++. No panic crosses it.
#![allow(unsafe_code)]

mod bridge;
mod observer;
mod particles;
mod reader;
mod results;
mod session;
mod topology;
