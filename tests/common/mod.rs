//! What every test program needs.

use thalweg::jobs::DeviceChoice;

/// The CPU, or the GPU if `THALWEG_TEST_DEVICE` is `gpu`.
pub fn choice() -> DeviceChoice {
    if std::env::var("THALWEG_TEST_DEVICE").as_deref() == Ok("gpu") { DeviceChoice::Gpu } else { DeviceChoice::Cpu }
}
