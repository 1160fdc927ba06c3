//! Joins three ranks of one host as the one that its argument names, and uses its GPU.

use thalweg::device::Device;
use thalweg::jobs::{Ranks, Team};

struct Alike(usize);

impl Ranks for Alike {
    fn rank(&self) -> usize {
        self.0
    }

    fn count(&self) -> usize {
        3
    }

    fn all_gather(&mut self, own: &[u64], all: &mut [u64]) {
        all.copy_from_slice(&own.repeat(self.count()));
    }

    fn send(&mut self, _: usize, _: &[u64]) {}

    fn receive(&mut self, _: usize, _: &mut [u64]) {}
}

fn main() -> thalweg::Result<()> {
    Team::new(Box::new(Alike(std::env::args().nth(1).unwrap().parse().unwrap())));
    let (device, values) = (Device::gpu()?, Vec::from_iter(0..1u64 << 19));
    // The first buffer is dropped while the copy from it is still queued.
    let mut copy = device.resized(&device.upload(&values)?, values.len())?;
    assert!(copy.to_vec()? == values);
    println!("{}", device.description());
    println!("{:?}", device.sort(&mut copy, 64));
    Ok(())
}
