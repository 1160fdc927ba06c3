//! Typed device memory, and the spans through which kernels see it.

use std::marker::PhantomData;
use std::ops::Range;

use bytemuck::Pod;

use super::meter::Charge;
use super::{Device, HostBytes, cuda, lists};
use crate::Result;
use crate::error::refuse;

pub(super) enum Memory {
    Host(HostBytes),
    Cuda(cuda::Allocation),
}

/// An array on a [`Device`]. Any other refuses it.
#[doc(hidden)]
pub struct Buffer<T> {
    memory: Memory,
    len: usize,
    charge: Charge,
    _type: PhantomData<T>,
}

const WRONG_DEVICE: &str = "a buffer was used with another device";

impl<T: Pod> Buffer<T> {
    pub(super) fn new(memory: Memory, len: usize, charge: Charge) -> Self {
        Self { memory, len, charge, _type: PhantomData }
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Refuses any device but the one that made this. `what` names its owner.
    pub(crate) fn check_device(&self, device: &Device, what: &str) -> Result<()> {
        if !self.charge.is_to(device) {
            refuse!("{what} is on another device than the one that is to use it");
        }
        Ok(())
    }

    /// The same bytes, as another type of the same size.
    pub(crate) fn retyped<U: Pod>(self) -> Buffer<U> {
        assert_eq!(size_of::<T>(), size_of::<U>());
        Buffer { memory: self.memory, len: self.len, charge: self.charge, _type: PhantomData }
    }

    pub(crate) fn into_bytes(self) -> Buffer<u8> {
        Buffer { memory: self.memory, len: self.len * size_of::<T>(), charge: self.charge, _type: PhantomData }
    }

    /// Copies the elements in `range` to the host, once earlier kernels are done.
    pub fn get_range(&self, range: Range<usize>) -> Result<Vec<T>> {
        assert!(range.end <= self.len, "{range:?} lies outside a buffer of {}", self.len);
        let mut values = lists::filled(T::zeroed(), range.len());
        let (offset, bytes) = (range.start * size_of::<T>(), bytemuck::cast_slice_mut(&mut values));
        match &self.memory {
            Memory::Host(host) => bytes.copy_from_slice(&host[offset..][..bytes.len()]),
            Memory::Cuda(allocation) => allocation.read(offset, bytes)?,
        }
        Ok(values)
    }

    /// Copies one element to the host.
    pub fn get(&self, index: usize) -> Result<T> {
        Ok(self.get_range(index..index + 1)?[0])
    }

    /// Copies every element to the host.
    pub fn to_vec(&self) -> Result<Vec<T>> {
        self.get_range(0..self.len)
    }

    /// The span through which a kernel reads this.
    pub(crate) fn read(&self) -> In<'_, T> {
        let address = match &self.memory {
            Memory::Host(host) => host.as_ptr() as u64,
            Memory::Cuda(allocation) => allocation.address(),
        };
        In { address, len: self.len as u64, _borrow: PhantomData }
    }

    /// The span through which a kernel reads and writes this.
    pub(crate) fn write(&mut self) -> Out<'_, T> {
        let address = match &mut self.memory {
            Memory::Host(host) => host.as_mut_ptr() as u64,
            Memory::Cuda(allocation) => allocation.address_to_write(),
        };
        Out { address, len: self.len as u64, _borrow: PhantomData }
    }

    pub(super) fn host(&self) -> &[u8] {
        let Memory::Host(host) = &self.memory else { panic!("{WRONG_DEVICE}") };
        host
    }

    pub(super) fn host_mut(&mut self) -> &mut [u8] {
        let Memory::Host(host) = &mut self.memory else { panic!("{WRONG_DEVICE}") };
        host
    }

    pub(super) fn into_host(self) -> HostBytes {
        let Memory::Host(host) = self.memory else { panic!("{WRONG_DEVICE}") };
        host
    }

    pub(super) fn cuda(&self) -> &cuda::Allocation {
        let Memory::Cuda(allocation) = &self.memory else { panic!("{WRONG_DEVICE}") };
        allocation
    }
}

/// A read-only span. Its twin is in `kernels/device/portable.h`.
#[repr(C)]
#[derive(Clone, Copy)]
pub(crate) struct In<'a, T> {
    address: u64,
    len: u64,
    _borrow: PhantomData<&'a [T]>,
}

impl<'a, T> In<'a, T> {
    pub const EMPTY: Self = Self { address: 0, len: 0, _borrow: PhantomData };

    /// # Safety
    /// The device that is given this must find so many elements there, which nothing changes meanwhile.
    pub unsafe fn at(address: u64, len: usize) -> Self {
        Self { address, len: len as u64, _borrow: PhantomData }
    }

    pub fn address(&self) -> u64 {
        self.address
    }

    pub fn len(&self) -> usize {
        self.len as usize
    }

    pub fn bytes(self) -> In<'a, u8> {
        In { address: self.address, len: self.len * size_of::<T>() as u64, _borrow: PhantomData }
    }

    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end as u64 <= self.len, "{range:?} lies outside its span");
        Self { address: self.address + (range.start * size_of::<T>()) as u64, len: range.len() as u64, ..self }
    }
}

/// A writable span. Its twin is in `kernels/device/portable.h`.
#[repr(C)]
pub(crate) struct Out<'a, T> {
    address: u64,
    len: u64,
    _borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T> From<Out<'a, T>> for In<'a, T> {
    fn from(Out { address, len, .. }: Out<'a, T>) -> Self {
        Self { address, len, _borrow: PhantomData }
    }
}

impl<T> Out<'_, T> {
    /// # Safety
    /// As for [`In::at`], and nothing else may read them meanwhile.
    pub(super) unsafe fn at(address: u64, len: usize) -> Self {
        Self { address, len: len as u64, _borrow: PhantomData }
    }

    /// A part of the span.
    pub fn slice(self, range: Range<usize>) -> Self {
        // SAFETY: this only works out the part.
        let In { address, len, .. } = unsafe { In::<T>::at(self.address, self.len as usize) }.slice(range);
        Self { address, len, ..self }
    }

    /// Gives away so many of its first elements.
    pub fn split_off(&mut self, len: usize) -> Self {
        let first = Self { ..*self }.slice(0..len);
        *self = Self { ..*self }.slice(len..self.len as usize);
        first
    }

    /// The same span, for one launch of several.
    pub fn again(&mut self) -> Out<'_, T> {
        Out { ..*self }
    }
}

/// The caller's bytes, where kernels can read them.
pub(crate) enum Lent<'a> {
    Borrowed(&'a [u8]),
    Copied(Buffer<u8>),
    Resident(In<'a, u8>),
}

impl Lent<'_> {
    pub fn read(&self) -> In<'_, u8> {
        match self {
            Self::Borrowed(bytes) => {
                In { address: bytes.as_ptr() as u64, len: bytes.len() as u64, _borrow: PhantomData }
            }
            Self::Copied(buffer) => buffer.read(),
            Self::Resident(bytes) => *bytes,
        }
    }
}

/// The same for values of any type.
pub(crate) struct LentValues<'a, T>(pub(super) Lent<'a>, pub(super) PhantomData<T>);

impl<T> LentValues<'_, T> {
    pub fn read(&self) -> In<'_, T> {
        let In { address, len, .. } = self.0.read();
        In { address, len: len / size_of::<T>() as u64, _borrow: PhantomData }
    }
}
