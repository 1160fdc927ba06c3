//! Scan, sort and select at awkward sizes, against plain loops.

use fastrand::Rng;
use thalweg::Error;

use crate::case::device;

const SIZES: [usize; 16] = [0, 1, 2, 63, 64, 65, 255, 256, 257, 2048, 2049, 4096, 4097, 131_071, 131_073, 400_001];

fn random(len: usize, bits: u32) -> Vec<u64> {
    let mut rng = Rng::with_seed(len as u64);
    (0..len).map(|_| rng.u64(..1 << bits)).collect()
}

#[test]
fn scan_gives_the_sums_before_each_element() {
    let device = device();
    for counts in SIZES.map(|len| random(len, 40)) {
        let expected: Vec<u64> =
            counts.iter().scan(0, |sum, count| Some(std::mem::replace(sum, *sum + count))).collect();
        let mut buffer = device.upload(&counts).unwrap();
        assert_eq!(device.scan(&mut buffer).unwrap(), expected.last().copied().unwrap_or(0));
        assert_eq!(buffer.to_vec().unwrap(), expected);
    }
}

#[test]
fn distinct_sorts_and_drops_repeats() {
    let device = device();
    for (len, bits) in SIZES.into_iter().flat_map(|len| [0, 7, 17, 63].map(|bits| (len, bits))) {
        let mut keys = random(len, bits);
        let distinct = device.distinct(device.upload(&keys).unwrap(), bits).unwrap();
        keys.sort_unstable();
        keys.dedup();
        assert_eq!(distinct.to_vec().unwrap(), keys);
    }
}

#[test]
fn millions_of_keys_are_sorted() {
    let device = device();
    for bits in [11, 21, 63] {
        let mut keys = random(2_200_001, bits);
        let mut sorted = device.upload(&keys).unwrap();
        device.sort(&mut sorted, 64).unwrap();
        keys.sort_unstable();
        assert!(sorted.to_vec().unwrap() == keys);
    }
}

#[test]
fn an_upload_of_several_slabs_arrives_whole() {
    let values = Vec::from_iter(0..13_000_001u64);
    assert!(device().upload(&values).unwrap().to_vec().unwrap() == values);
}

#[test]
fn sorting_pairs_is_stable() {
    let device = device();
    for (len, bits) in SIZES.into_iter().flat_map(|len| [3, 63].map(|bits| (len, bits))) {
        let (keys, mut order) = (random(len, bits), Vec::from_iter(0..len as u32));
        let (mut sorted_keys, mut sorted) = (device.upload(&keys).unwrap(), device.upload(&order).unwrap());
        device.sort_pairs(&mut sorted_keys, &mut sorted, bits).unwrap();
        order.sort_by_key(|&n| keys[n as usize]);
        assert_eq!(sorted_keys.to_vec().unwrap(), Vec::from_iter(order.iter().map(|&n| keys[n as usize])));
        assert_eq!(sorted.to_vec().unwrap(), order);
    }
}

#[test]
fn an_impossible_allocation_is_an_error() {
    assert!(matches!(device().alloc::<u64>(1 << 42), Err(Error::OutOfMemory { bytes, .. }) if bytes == 8 << 42));
}
